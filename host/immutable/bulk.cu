#include "immutable/bulk.hpp"

#include <keylink/device/lower_bound.hpp>

#include "immutable/matchers.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

template <class Matcher>
struct WritePosition {
  Matcher match;
  Items out;
  u64 offset;
  KEYLINK_FN void operator()(u64 i) const {
    const device::Match found = match(i);
    out.set_bits(i, out.bytes == 1 ? u64{found.found} : u64(found.position()) + offset);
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

struct WriteLowerBound {
  keylink_view view;
  Items queries;
  Items out;
  u64 offset;
  KEYLINK_FN void operator()(u64 i) const {
    out.set_bits(i, device::lower_bound<true>(view, queries.integer(i)) + offset);
  }
};

/// The positions in an array, or without one, those from `first` on.
struct Positions {
  Items listed;
  u64 first;
  KEYLINK_FN u64 operator[](u64 i) const {
    return listed.bytes == 0 ? first + i : listed.integer<u64>(i).bits.low;
  }
};

template <class Word>
struct WriteKey {
  keylink_view view;
  Positions positions;
  Items out;
  KEYLINK_FN void operator()(u64 i) const {
    out.set_word(i, device::key_at<Word>(view, positions[i]).bits);
  }
};

struct WriteRow {
  keylink_view view;
  Positions positions;
  Items out;
  KEYLINK_FN void operator()(u64 i) const {
    device::row_at(view, positions[i], out.at(i), out.bytes);
  }
};

struct CopyStoredKey {
  device::Common table;
  Positions positions;
  Items out;
  KEYLINK_FN void operator()(u64 i) const {
    const u64 address = device::stored_key_address(table, positions[i]);
    out.set_bytes(i, 0, reinterpret_cast<const char*>(address), out.bytes, 16);
  }
};

void write_positions(const keylink_table& table, const Items& queries, const Items& outputs,
                     i64 offset, void* stream) {
  look_up(table, queries, outputs, stream, [=](Context& context, auto match, const Items& out) {
    for_each(context, out.count, WritePosition<decltype(match)>{match, out, u64(offset)});
  });
}

void check_positions(Context& context, const Items& positions, u64 count) {
  if (!is_integer(positions.type) || positions.bytes > 8) {
    fail(KEYLINK_TYPE_ERROR, "the positions are ", type_name(positions.type),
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
    const std::string given = fetch_item(worker, part, bad);
    const u128 next = Items(given.data(), 1, part.type, Device::cpu()).integer(0).bits + u128{1, 0};
    fail(KEYLINK_OUT_OF_RANGE, "position ",
         ByOrigin{key_text(given.data(), part.type), key_text(&next, dtype_of<__int128_t>())},
         " (item ", AtPosition{first + bad}, ") is out of range for ", count, " keys");
  }
}

void check_can_list(const keylink_table& table, keylink_dtype key_type) {
  if (!is_immutable(table.header)) fail_on_kind(table, "an immutable table");
  if (!table.header.common().has_keys()) {
    fail(KEYLINK_INVALID_ARGUMENT,
         "key_at needs the keys, which a hashed table has only if it was "
         "built with keep_keys");
  }
  check_stored_key_type(table, key_type);
}

void write_keys(Context& context, const keylink_table& table, Positions in, const Items& out) {
  const auto common = table.view<device::Common>();
  if (common.keys != 0) return for_each(context, out.count, CopyStoredKey{common, in, out});
  if (common.has_packed_rows())
    return for_each(context, out.count, WriteRow{table.view(), in, out});
  if (out.bytes == 16) return for_each(context, out.count, WriteKey<u128>{table.view(), in, out});
  for_each(context, out.count, WriteKey<u64>{table.view(), in, out});
}

/// The answers are positions below `limit`, plus `offset`.
void check_position_query(const keylink_table& table, const Items& queries, const Items& positions,
                          i64 offset, u64 limit) {
  if (table.header.kind != KEYLINK_INDEX) fail_on_kind(table, "an Index");
  check_query_type(table, queries.type);
  if (offset < 0)
    fail(KEYLINK_INVALID_ARGUMENT, "the offset is ", offset, "; it cannot be negative");
  check_position_type(positions.type, limit + u64(offset), "the positions");
}

}  // namespace

void find(const keylink_table& table, const Items& queries, const Items& positions, i64 offset,
          void* stream) {
  check_position_query(table, queries, positions, offset, table.header.common().count);
  write_positions(table, queries, positions, offset, stream);
}

void lower_bound(const keylink_table& table, const Items& queries, const Items& positions,
                 i64 offset, void* stream) {
  check_position_query(table, queries, positions, offset, table.header.common().count + 1);
  if (is_row(table.header.key_type))
    fail(KEYLINK_TYPE_ERROR, "lower_bound needs integer keys, but this index has rows");
  if (!table.header.common().is_ordered()) {
    fail(KEYLINK_INVALID_ARGUMENT,
         "lower_bound needs an index of ascending or descending keys, but this one is hashed");
  }
  Context context = context_of(table, stream);
  on_local_items(context, queries, positions, [&](const Items& in, const Items& out) {
    for_each(context, out.count, WriteLowerBound{table.view(), in, out, u64(offset)});
  });
}

void contains(const keylink_table& table, const Items& queries, const Items& found, void* stream) {
  if (!is_searchable(table.header)) fail_on_kind(table, "a table of keys");
  if (table.header.common().has(device::kAssumePresent)) {
    fail(
        KEYLINK_INVALID_ARGUMENT,
        "contains is refused: the table was built with assume_present, so an absent key may match");
  }
  check_query_type(table, queries.type);
  check_flag_type(found.type, "the results");
  write_positions(table, queries, found, 0, stream);
}

void get(const keylink_table& table, const Items& queries, const void* fallback,
         const Items& values, void* stream) {
  if (table.header.kind != KEYLINK_FROZEN_MAP) fail_on_kind(table, "a FrozenMap or a HashMap");
  check_query_type(table, queries.type);
  check_value_type(table, values.type, "the results");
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
  check_can_list(table, keys.type);
  Context context = context_of(table, stream);
  check_positions(context, positions, table.header.common().count);
  on_local_items(context, positions, keys, [&](const Items& in, const Items& out) {
    write_keys(context, table, {in, 0}, out);
  });
  context.wait();
}

void keys_from(const keylink_table& table, i64 first, const Items& keys, void* stream) {
  check_can_list(table, keys.type);
  const u64 count = table.header.common().count;
  if (u64(first) > count || keys.count > count - u64(first)) {
    fail(KEYLINK_OUT_OF_RANGE, keys.count, " keys from position ", first, " are out of range for ",
         count, " keys");
  }
  Context context = context_of(table, stream);
  const LocalOutput out(context, keys, false);
  write_keys(context, table, {{}, u64(first)}, out.items());
  out.deliver(context);
  context.wait();
}

}  // namespace keylink::host
