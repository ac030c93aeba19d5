// Many distinct integers that are wanted in order are sorted. All other keys go through the hash
// table of `FirstAppearances`, and then at most the distinct ones are sorted.
#include "arrays/group.hpp"
#include "distinct/distinct.hpp"
#include "distinct/first_appearances.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

void check_arguments(const Context& context, const Items& keys, bool sorted,
                     const UniqueOutputs& out) {
  if (context.options().row_functions.hash != nullptr)
    fail(KEYLINK_INVALID_ARGUMENT, "unique takes no user's hash; factorize does");
  const u8 kind = keys.type.kind;
  if (sorted && kind != KEYLINK_INT && kind != KEYLINK_UINT && kind != KEYLINK_BOOL) {
    fail(KEYLINK_TYPE_ERROR, "only integers and rows of them can be sorted, but the keys are ",
         type_name(keys.type), "; ask for them unsorted, in order of first appearance");
  }
  if (!compatible(out.distinct.type, keys.type)) {
    fail(KEYLINK_TYPE_ERROR, "the array for the distinct keys has ", type_name(out.distinct.type),
         ", but the keys are ", type_name(keys.type));
  }
  if (out.inverse.bytes != 0) check_position_type(out.inverse.type, 0, "the inverse's items");
  if (out.counts.bytes != 0) check_position_type(out.counts.type, keys.count + 1, "the counts");
  for (const Items& output : {out.distinct, out.inverse, out.counts}) {
    if (may_overwrite(output, keys, false))
      fail(KEYLINK_INVALID_ARGUMENT, "an output of unique overlaps its keys");
  }
}

void check_room_for(const UniqueOutputs& out, u64 count) {
  check_room(out.distinct, count, "the distinct keys");
  check_room(out.counts, count, "the counts");
  if (out.inverse.bytes != 0) check_position_type(out.inverse.type, count, "the inverse's items");
}

struct WriteFromGroups {
  Groups groups;
  Marks firsts;
  UniqueOutputs out;

  KEYLINK_FN void operator()(u64 j) const {
    const bool begins_group = firsts.has(j);
    const u64 group = firsts.rank(j) - u64{!begins_group};
    if (out.inverse.bytes != 0) out.inverse.set_bits(groups.payloads.bits(j), group);
    if (!begins_group) return;
    out.distinct.set_bits(group, groups.key(j));
    if (out.counts.bytes != 0) out.counts.set_bits(group, firsts.next(j) - j);
  }
};

u64 unique_by_sorting(Context& context, const Items& keys, const UniqueOutputs& out) {
  const Grouping grouping(context, LocalItems(context, keys, true).items());
  const MarkBuffer firsts = grouping.mark_groups(context);
  const u64 count = firsts.count(context);
  check_room_for(out, count);
  const LocalOutput distinct(context, out.distinct.slice(0, count), false);
  const LocalOutput inverse(context, out.inverse, false);
  const LocalOutput counts(context, out.counts.slice(0, count), false);
  for_each(
      context, keys.count,
      WriteFromGroups{
          grouping.groups(), firsts.marks(), {distinct.items(), inverse.items(), counts.items()}});
  for (const LocalOutput* output : {&distinct, &inverse, &counts}) output->deliver(context);
  return count;
}

/// The positions of packed keys, in the keys' order. It sorts by each word, the least significant
/// first.
Buffer<u64> ascending_order(Context& context, const Items& keys) {
  auto buffer = context.scratch<u64>(keys.count);
  u64* positions = buffer.get();
  const Items order(positions, keys.count, dtype_of<u64>(), context.device());
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { positions[i] = i; });
  const u32 scalar = keys.type.bytes;
  const u32 width = std::min(scalar, 8U);
  const auto words = context.scratch<char>(keys.count * width);
  for (u32 column = keys.bytes / scalar; column-- != 0;) {
    for (u32 offset = 0; offset < scalar; offset += width) {
      const bool has_sign = keys.type.kind == KEYLINK_INT && offset + width == scalar;
      const keylink_dtype type{u8(has_sign ? KEYLINK_INT : KEYLINK_UINT), 0, 0, width};
      const Items gathered(words.get(), keys.count, type, keys.device);
      gather_items(
          context,
          {keys.data + u64{column} * scalar + offset, keys.count, keys.stride, type, keys.device},
          order, gathered);
      copy_items(context, Grouping(context, gathered, order).groups().payloads, order);
    }
  }
  return buffer;
}

/// Writes the distinct keys in ascending order, and returns the place that each has there.
Buffer<u64> write_sorted(Context& context, Items distinct, const Items& out) {
  const auto copy = move_to_scratch(context, distinct);
  const auto order_buffer = ascending_order(context, distinct);
  const u64* order = order_buffer.get();
  const LocalOutput local(context, out, false);
  gather_items(context, distinct, {order, distinct.count, dtype_of<u64>(), context.device()},
               local.items());
  local.deliver(context);
  auto buffer = context.scratch<u64>(distinct.count);
  u64* places = buffer.get();
  for_each(context, distinct.count, [=] KEYLINK_LAMBDA(u64 j) { places[order[j]] = j; });
  return buffer;
}

u64 unique_by_hashing(Context& context, const Items& keys, u64 estimate, bool sorted,
                      const UniqueOutputs& out) {
  FirstAppearances firsts(context, keys, estimate);
  check_room_for(out, firsts.count());
  const Items distinct = out.distinct.slice(0, firsts.count());
  Buffer<u64> places;
  if (sorted) {
    places = write_sorted(context, firsts.distinct(context), distinct);
  } else {
    copy_items(context, firsts.distinct(context), distinct);
  }
  firsts.write_codes(context, places.get(), out.inverse, out.counts);
  return firsts.count();
}

}  // namespace

u64 unique(Context& context, const Items& keys, bool sorted, const UniqueOutputs& outputs) {
  check_arguments(context, keys, sorted, outputs);
  if (keys.count == 0) return 0;
  const u64 estimate = estimate_distinct(context, keys);
  // Sorting costs the same for any mix, and the hash table more with each distinct key.
  const bool sorts = sorted && is_integer(keys.type) && keys.bytes <= 8 &&
                     estimate > keys.count / 6 &&
                     keys.count * Grouping::kScratchBytes <= context.scratch_limit();
  const u64 count = sorts ? unique_by_sorting(context, keys, outputs)
                          : unique_by_hashing(context, keys, estimate, sorted, outputs);
  context.wait();
  return count;
}

}  // namespace keylink::host
