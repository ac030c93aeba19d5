// Keys are sorted by a label: an integer's distance from the least, or a row's hash. Each row is
// then confirmed against the first with its label. Those that differ take a new label, together,
// and go round again.
#include "arrays/group.hpp"

#include <keylink/device/rows.hpp>

#include "arrays/stored.hpp"
#include "arrays/survey.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

void check_callback(std::int32_t result) {
  if (result != 0) fail(KEYLINK_CANCELLED, "the user's hash or equality failed with code ", result);
}

struct DistanceFrom {
  Items keys;
  u64 least;
  KEYLINK_FN u64 operator()(u64 i) const { return keys.integer<u64>(i).bits.low - least; }
};

struct ListedLabel {
  const u64* labels;
  KEYLINK_FN u64 operator()(u64 i) const { return labels[i]; }
};

template <class Label, class LabelOf>
struct WritePair {
  LabelOf label_of;
  u32 shift;
  Items carried;
  Pairs<Label> to;

  KEYLINK_FN void operator()(u64 i) const {
    to.keys[i] = Label(label_of(i) << shift);
    const u64 payload = carried.bytes != 0 ? carried.bits(i) : i;
    if (to.value_words == 1) {
      to.values[i] = u32(payload);
    } else {
      reinterpret_cast<u64*>(to.values)[i] = payload;
    }
  }
};

/// Writes a byte of the bitmap. With a thread for each key, a GPU would spend longer starting the
/// threads than reading the labels.
template <class Label>
struct MarkGroups {
  const Label* labels;
  u64 count;
  u8* bytes;

  KEYLINK_FN void operator()(u64 byte) const {
    // Positions beyond the end repeat the last label, so they get no mark and need no branch.
    const auto label_at = [&](u64 j) { return labels[std::min(j, count - 1)]; };
    u32 marks = u32(byte == 0);
    Label before = label_at(byte == 0 ? 0 : 8 * byte - 1);
    KEYLINK_UNROLL
    for (u32 bit = 0; bit < 8; ++bit) {
      const Label label = label_at(8 * byte + bit);
      marks |= u32(label != before) << bit;
      before = label;
    }
    bytes[byte] = u8(marks);
  }
};

Buffer<i64> first_with_label(const Context& context, const Groups& groups) {
  auto buffer = context.scratch<i64>(groups.labels.count);
  i64* first = buffer.get();
  const Items labels = groups.labels;
  const Items positions = groups.payloads;
  for_each(context, labels.count, [=] KEYLINK_LAMBDA(u64 i) {
    const u64 label = labels.bits(i);
    u64 reach = 1;
    while (reach <= i && labels.bits(i - reach) == label) reach *= 2;
    const u64 head = first_where(reach <= i ? i - reach + 1 : 0, i,
                                 [&](u64 j) { return labels.bits(j) == label; });
    first[positions.bits(i)] = i64(positions.bits(head));
  });
  return buffer;
}

void compare_rows(Context& context, const Items& keys, u64 mask, const i64* other, u8* same) {
  const keylink_row_functions& user = context.options().row_functions;
  if (user.equal != nullptr) {
    const keylink_array rows = keys.array();
    return check_callback(user.equal(
        user.context, &rows, reinterpret_cast<const std::int64_t*>(other), same, context.stream()));
  }
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    same[i] = same_rows({keys.at(i), keys.bytes, mask}, {keys.at(other[i]), keys.bytes, mask});
  });
}

Buffer<u64> builtin_labels(Context& context, const Items& keys, u64 mask) {
  auto buffer = context.scratch<u64>(keys.count);
  u64* labels = buffer.get();
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    labels[i] = device::Row{keys.at(i), keys.bytes, mask}.hash(device::mix(1));
  });
  return buffer;
}

/// A span that holds all the keys. A radix sort takes a pass for every 8 bits, so it pays to know
/// how many of them differ, unless the passes are shorter than the wait.
KeySpan span_to_sort(Context& context, const Items& keys) {
  if (!context.on_gpu() || keys.count > kMostSmallKeys) {
    Survey survey(context, keys);
    if (survey.span().bits() <= 8 * keys.bytes - 8) survey.complete();
    if (survey.is_complete()) return survey.span();
  }
  const u64 least = keys.type.kind == KEYLINK_INT ? ~u64{0} << (8 * keys.bytes - 1) : 0;
  return {{least, 0}, device::ones(8 * keys.bytes)};
}

}  // namespace

Buffer<u64> user_hashes(Context& context, const Items& keys) {
  const keylink_row_functions& user = context.options().row_functions;
  auto hashes = context.scratch<u64>(keys.count);
  const keylink_array rows = keys.array();
  check_callback(user.hash(user.context, &rows, reinterpret_cast<std::uint64_t*>(hashes.get()),
                           context.stream()));
  return hashes;
}

Grouping::Grouping(Context& context, const Items& keys, const Items& carried) {
  if (context.options().row_functions.hash != nullptr || !is_integer(keys.type) || keys.bytes > 8) {
    group_rows(context, keys);
    return;
  }
  const KeySpan span = span_to_sort(context, keys);
  has_keys_ = true;
  has_carried_ = carried.bytes != 0 && carried.bytes <= 8;
  groups_.least = span.least.low;
  const DistanceFrom label_of{keys, span.least.low};
  const Items payloads = has_carried_ ? carried : Items{};
  if (span.bits() <= 32 && keys.count >> 32 == 0) {
    sort_by<u32>(context, keys.count, span.bits(), label_of, payloads);
  } else {
    sort_by<u64>(context, keys.count, span.bits(), label_of, payloads);
  }
}

template <class Label, class LabelOf>
void Grouping::sort_by(Context& context, u64 count, u32 bits, const LabelOf& label_of,
                       const Items& carried) {
  const u32 payload_words = count >> 32 != 0 || carried.bytes > 4 ? 2 : 1;
  memory_ = {};
  PairBuffers<Label> buffers(context, count, payload_words);
  Pairs<Label>& pairs = buffers.pairs();
  groups_.shift = kWordBits<Label> - bits;
  for_each(context, count, WritePair<Label, LabelOf>{label_of, groups_.shift, carried, pairs});
  sort(context, pairs, count, groups_.shift);
  groups_.labels = Items(pairs.keys, count, dtype_of<Label>(), context.device());
  const keylink_dtype position_type{KEYLINK_UINT, 0, 0, 4 * payload_words};
  groups_.payloads = Items(pairs.values, count, i64{position_type.bytes},
                           carried.bytes != 0 ? carried.type : position_type, context.device());
  memory_ = std::move(buffers).release();
}

void Grouping::group_rows(Context& context, const Items& keys) {
  const RowMask mask(context, keys.bytes);
  const auto label_buffer = context.options().row_functions.hash != nullptr
                                ? user_hashes(context, keys)
                                : builtin_labels(context, keys, mask.address());
  const auto same_buffer = context.scratch<u8>(keys.count);
  u64* labels = label_buffer.get();
  u8* same = same_buffer.get();
  for (;;) {
    sort_by<u64>(context, keys.count, 64, ListedLabel{labels}, {});
    first_ = first_with_label(context, groups_);
    const i64* others = first_.get();
    compare_rows(context, keys, mask.address(), others, same);
    const u64 moved = find_first(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
      const bool moves = same[i] == 0 && u64(others[i]) != i;
      if (moves) labels[i] = device::mix(labels[i] + 1);
      return moves;
    });
    if (moved == kNone) return;
    first_ = {};
    context.poll();
  }
}

MarkBuffer Grouping::mark_groups(const Context& context) const {
  const Items& labels = groups_.labels;
  MarkBuffer buffer(context, labels.count);
  auto* bytes = reinterpret_cast<u8*>(buffer.marks().bits);
  const auto mark = [&](auto label) {
    using Label = decltype(label);
    for_each(context, 8 * buffer.words(),
             MarkGroups<Label>{reinterpret_cast<const Label*>(labels.data), labels.count, bytes});
  };
  labels.bytes == 4 ? mark(u32{}) : mark(u64{});
  return buffer;
}

Buffer<i64> Grouping::take_first_positions(const Context& context) {
  return first_.get() != nullptr ? std::move(first_) : first_with_label(context, groups_);
}

Buffer<i64> first_positions(Context& context, const Items& keys) {
  return Grouping(context, keys).take_first_positions(context);
}

}  // namespace keylink::host
