#include "bulk.hpp"

#include <keylink/device/lookup.hpp>

#include "parallel.hpp"
#include "status.hpp"

namespace keylink::host {
namespace {

/// Calls `run(inputs, outputs)` with arrays on the context's device, staging those that are not.
template <class Run>
void on_local_items(Context& context, const Items& inputs, const Items& outputs, const Run& run) {
  const bool remote = outputs.device != context.device();
  if (!remote && !LocalItems::needs_copy(context, inputs)) return run(inputs, outputs);
  const u64 window = std::min(window_for(context, inputs.bytes + outputs.bytes), inputs.count);
  const auto landing = context.scratch<char>(remote ? window * outputs.bytes : 0);
  for (u64 first = 0; first < inputs.count; first += window) {
    const LocalItems in(context, inputs.slice(first, window));
    const Items out = outputs.slice(first, window);
    const Items local = remote ? Items(landing.get(), out.count, out.type, context.device()) : out;
    run(in.items(), local);
    if (remote) copy_items(context, local, out);
  }
  context.wait();
}

/// The usual case has a kernel of its own, so that it is not charged the registers of the others.
struct NarrowMatch {
  keylink_view view;
  Items queries;
  KEYLINK_FN device::Match operator()(u64 i) const {
    const bool is_signed = device::read_view<device::Common>(view).has(device::kSignedKeys);
    return device::lookup_narrow(view, queries.integer<u64>(i), is_signed);
  }
};

struct AnyMatch {
  keylink_view view;
  Items queries;
  KEYLINK_FN device::Match operator()(u64 i) const {
    return device::read_view<device::Common>(view).has(device::kRowKeys)
               ? device::lookup_row(view, queries.at(i), queries.bytes)
               : device::lookup(view, queries.integer(i));
  }
};

template <class Matcher>
struct WritePosition {
  Matcher match;
  Items out;
  KEYLINK_FN void operator()(u64 i) const {
    const device::Match found = match(i);
    out.set_bits(i, out.bytes == 1 ? u64{found.found} : u64(found.position()));
  }
};

/// A slice of the fallback travels in the kernel's parameters, so that nothing is allocated.
struct ValueSlice {
  static constexpr u32 kMostBytes = 256;
  u32 offset;
  u32 length;
  u64 fallback[kMostBytes / 8];
};

template <class Matcher>
struct WriteValue {
  Matcher match;
  Items out;
  ValueSlice slice;
  KEYLINK_FN void operator()(u64 i) const {
    const device::Match found = match(i);
    if (out.bytes <= 8) {
      return out.set_bits(i,
                          found.found ? device::value_bits(match.view, found) : slice.fallback[0]);
    }
    const char* from =
        found.found
            ? reinterpret_cast<const char*>(device::value_address(match.view, found)) + slice.offset
            : reinterpret_cast<const char*>(slice.fallback);
    out.set_bytes(i, slice.offset, from, slice.length, 16);
  }
};

template <class Word>
struct WriteKey {
  keylink_view view;
  Items positions;
  Items out;
  KEYLINK_FN void operator()(u64 i) const {
    out.set_integer(i, device::key_at<Word>(view, positions.integer<u64>(i).bits.low));
  }
};

struct CopyStoredKey {
  device::Common table;
  Items positions;
  Items out;
  KEYLINK_FN void operator()(u64 i) const {
    const u64 address = device::stored_key_address(table, positions.integer<u64>(i).bits.low);
    out.set_bytes(i, 0, reinterpret_cast<const char*>(address), out.bytes, 16);
  }
};

void check_queries(const keylink_table& table, const Items& queries) {
  const keylink_dtype key_type = table.header.key_type;
  if (table.header.common().layout == device::kHashedByUser) {
    fail(
        KEYLINK_TYPE_ERROR,
        "the table was built with a user's hash, so only C++ code that has the hash can search it");
  }
  check_key_type(queries.type, "the queries");
  if (is_row(key_type) ? !compatible(queries.type, key_type) : !is_integer(queries.type)) {
    fail(KEYLINK_TYPE_ERROR, "the queries are ", to_string(queries.type),
         ", but the table's keys are ", to_string(key_type));
  }
}

/// Calls `launch(context, matcher, outputs)` with the matcher that suits the table and the queries.
template <class Launch>
void look_up(const keylink_table& table, const Items& queries, const Items& outputs, void* stream,
             const Launch& launch) {
  Context context(table.device, stream, table.allocator());
  const keylink_dtype key_type = table.header.key_type;
  const bool narrow = is_integer(key_type) && key_type.bytes <= 8 && queries.bytes <= 8;
  on_local_items(context, queries, outputs, [&](const Items& in, const Items& out) {
    if (narrow) return launch(context, NarrowMatch{table.view(), in}, out);
    launch(context, AnyMatch{table.view(), in}, out);
  });
}

void write_positions(const keylink_table& table, const Items& queries, const Items& outputs,
                     void* stream) {
  look_up(table, queries, outputs, stream, [](Context& context, auto match, const Items& out) {
    for_each(context, out.count, WritePosition<decltype(match)>{match, out});
  });
}

void check_positions(Context& context, const Items& positions, u64 count) {
  if (!is_integer(positions.type) || positions.bytes > 8) {
    fail(KEYLINK_TYPE_ERROR, "the positions are ", to_string(positions.type),
         ", but must be integers of up to 64 bits");
  }
  Context& worker = context.on(positions.device);
  const u64 window = window_for(context, positions.bytes);
  for (u64 first = 0; first < positions.count; first += window) {
    const LocalItems local(worker, positions.slice(first, window));
    const Items part = local.items();
    const u64 bad = find_first(worker, part.count, [=] KEYLINK_LAMBDA(u64 i) {
      return part.integer<u64>(i).bits.low >= count;
    });
    if (bad == kNone) continue;
    fail(KEYLINK_OUT_OF_RANGE, "position ",
         key_text(fetch_item(worker, part, bad).data(), part.type), " (item ", first + bad,
         ") is out of range for ", count, " keys");
  }
}

}  // namespace

bool has_keys(const device::Common& table) {
  return table.keys != 0 || layout_of(table) != KEYLINK_LAYOUT_HASHED;
}

void find(const keylink_table& table, const Items& queries, const Items& positions, void* stream) {
  if (table.header.kind != KEYLINK_INDEX) {
    fail(KEYLINK_TYPE_ERROR, "find needs an Index, but the table is a FrozenMap; use get");
  }
  check_queries(table, queries);
  check_position_type(positions.type, table.header.common().count, "the positions");
  write_positions(table, queries, positions, stream);
}

void contains(const keylink_table& table, const Items& queries, const Items& found, void* stream) {
  if (table.header.common().has(device::kAssumePresent)) {
    fail(
        KEYLINK_INVALID_ARGUMENT,
        "contains is refused: the table was built with assume_present, so an absent key may match");
  }
  check_queries(table, queries);
  if (found.bytes != 1) {
    fail(KEYLINK_TYPE_ERROR, "the results are ", to_string(found.type), ", but must have one byte");
  }
  write_positions(table, queries, found, stream);
}

void get(const keylink_table& table, const Items& queries, const void* fallback,
         const Items& values, void* stream) {
  if (table.header.kind != KEYLINK_FROZEN_MAP) {
    fail(KEYLINK_TYPE_ERROR, "get needs a FrozenMap, but the table is an Index; use find");
  }
  check_queries(table, queries);
  if (!compatible(values.type, table.header.value_type)) {
    fail(KEYLINK_TYPE_ERROR, "the results are ", to_string(values.type),
         ", but the table's values are ", to_string(table.header.value_type));
  }
  look_up(table, queries, values, stream, [&](Context& context, auto match, const Items& out) {
    for (u32 offset = 0; offset < out.bytes; offset += ValueSlice::kMostBytes) {
      ValueSlice slice{offset, std::min(out.bytes - offset, u32{ValueSlice::kMostBytes}), {}};
      if (fallback != nullptr) {
        std::memcpy(slice.fallback, static_cast<const char*>(fallback) + offset, slice.length);
      }
      for_each(context, out.count, WriteValue<decltype(match)>{match, out, slice});
    }
  });
}

void key_at(const keylink_table& table, const Items& positions, const Items& keys, void* stream) {
  const auto common = table.view<device::Common>();
  if (!has_keys(common)) {
    fail(KEYLINK_INVALID_ARGUMENT,
         "key_at needs the keys, which a hashed table has only if it was "
         "built with keep_keys");
  }
  if (!compatible(keys.type, table.header.key_type)) {
    fail(KEYLINK_TYPE_ERROR, "the results are ", to_string(keys.type),
         ", but the table's keys are ", to_string(table.header.key_type));
  }
  Context context(table.device, stream, table.allocator());
  check_positions(context, positions, common.count);
  on_local_items(context, positions, keys, [&](const Items& in, const Items& out) {
    if (common.keys != 0) return for_each(context, in.count, CopyStoredKey{common, in, out});
    if (out.bytes == 16) return for_each(context, in.count, WriteKey<u128>{table.view(), in, out});
    for_each(context, in.count, WriteKey<u64>{table.view(), in, out});
  });
  context.wait();
}

}  // namespace keylink::host
