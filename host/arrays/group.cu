// Keys are sorted by a 64-bit label: an integer's own bits, or a row's hash. Each row is then
// confirmed against the first with its label. Those that differ take a new label, together, and go
// round again.
#include "arrays/group.hpp"

#include <keylink/device/rows.hpp>

#include "arrays/stored.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

void check_callback(std::int32_t result) {
  if (result != 0) fail(KEYLINK_CANCELLED, "the user's hash or equality failed with code ", result);
}

void sort_by_label(Context& context, const u64* labels, u64 count, u32 low_bit, Groups& groups) {
  const Pairs<u64> unsorted = groups.sorted.pairs();
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 i) {
    unsorted.keys[i] = labels[i] << low_bit;
    reinterpret_cast<u64*>(unsorted.values)[i] = i;
  });
  sort(context, groups.sorted.pairs(), count, low_bit);
}

Buffer<i64> first_with_label(const Context& context, const Groups& groups, u64 count) {
  auto buffer = context.scratch<i64>(count);
  i64* first = buffer.get();
  const u64* labels = groups.sorted.pairs().keys;
  const u64* positions = groups.order();
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 i) {
    u64 reach = 1;
    while (reach <= i && labels[i - reach] == labels[i]) reach *= 2;
    const u64 head = first_where(reach <= i ? i - reach + 1 : 0, i,
                                 [&](u64 j) { return labels[j] == labels[i]; });
    first[positions[i]] = i64(positions[head]);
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
    const device::Row row{keys.at(i), keys.bytes, mask};
    const device::Row earlier{keys.at(other[i]), keys.bytes, mask};
    u32 offset = 0;
    while (offset < keys.bytes && row.word(offset) == earlier.word(offset)) offset += 4;
    same[i] = offset >= keys.bytes;
  });
}

Buffer<u64> builtin_labels(Context& context, const Items& keys, bool exact, u64 mask) {
  auto buffer = context.scratch<u64>(keys.count);
  u64* labels = buffer.get();
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    labels[i] =
        exact ? keys.bits(i) : device::Row{keys.at(i), keys.bytes, mask}.hash(device::mix(1));
  });
  return buffer;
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

Groups group(Context& context, const Items& keys) {
  const bool by_user = context.options().row_functions.hash != nullptr;
  const bool exact = !by_user && is_integer(keys.type) && keys.bytes <= 8;
  Buffer<u32> mask_buffer;
  if (context.options().row_mask != nullptr) {
    mask_buffer = context.scratch<u32>(divide_up(keys.bytes, 4));
    write_row_mask(context, keys.bytes, mask_buffer.get());
  }
  const u64 mask = reinterpret_cast<u64>(mask_buffer.get());
  const auto label_buffer =
      by_user ? user_hashes(context, keys) : builtin_labels(context, keys, exact, mask);
  const auto same_buffer = context.scratch<u8>(exact ? 0 : keys.count);
  Groups groups{{context, keys.count, 2}, {}};
  u64* labels = label_buffer.get();
  u8* same = same_buffer.get();
  for (;;) {
    sort_by_label(context, labels, keys.count, exact ? 64 - 8 * keys.bytes : 0, groups);
    if (exact) return groups;
    groups.first = first_with_label(context, groups, keys.count);
    const i64* others = groups.first.get();
    compare_rows(context, keys, mask, others, same);
    const u64 moved = find_first(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
      const bool moves = same[i] == 0 && u64(others[i]) != i;
      if (moves) labels[i] = device::mix(labels[i] + 1);
      return moves;
    });
    if (moved == kNone) return groups;
    groups.first = {};
    context.poll();
  }
}

Buffer<i64> first_positions(Context& context, const Items& keys) {
  Groups groups = group(context, keys);
  if (groups.first.get() != nullptr) return std::move(groups.first);
  return first_with_label(context, groups, keys.count);
}

}  // namespace keylink::host
