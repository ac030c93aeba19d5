#include "arrays/group.hpp"
#include "distinct/distinct.hpp"
#include "distinct/first_appearances.hpp"
#include "immutable/build.hpp"
#include "immutable/bulk.hpp"
#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

/// The library can apply a user's hash only to whole arrays, so this sorts them.
keylink_table factorize_by_user(Context& context, const Items& keys, const Items& codes) {
  const LocalItems local(context, keys, true);
  const Items all = local.items();
  const auto first_buffer = first_positions(context, all);
  const auto end_buffer = context.scratch<u64>(keys.count);
  const i64* first = first_buffer.get();
  u64* ends = end_buffer.get();  // the distinct keys up to each position
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { ends[i] = u64(first[i]) == i; });
  const u64 count = running_sum(context, ends, keys.count);
  check_position_type(codes.type, count, "the codes");

  const auto distinct_buffer = context.scratch<char>(count * all.bytes);
  const Items distinct(distinct_buffer.get(), count, all.type, context.device());
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    if (u64(first[i]) == i) distinct.set_bytes(ends[i] - 1, 0, all.at(i), all.bytes, all.alignment);
  });
  keylink_table table = build(context, distinct, {});
  const LocalOutput out(context, codes, false);
  const Items to = out.items();
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { to.set_bits(i, ends[first[i]] - 1); });
  out.deliver(context);
  return table;
}

keylink_table index_distinct(Context& context, const Items& keys, keylink_dtype code_type) {
  FirstAppearances firsts(context, keys, estimate_distinct(context, keys));
  firsts.free_table();
  check_position_type(code_type, firsts.count(), "the codes");
  // Distinct keys that would take much of the scratch are picked out anew for each sweep.
  Items distinct = firsts.distinct(context);
  Buffer<char> copy;
  if (distinct.count * distinct.bytes <= context.scratch_limit() / 5)
    copy = move_to_scratch(context, distinct);
  keylink_options rest = context.options();
  rest.scratch_bytes = context.scratch_limit() / 3 * 2;
  Context builder(rest, context.device());
  return build(builder, distinct, {});
}

keylink_table factorize_by_value(Context& context, Items keys, const Items& codes) {
  Buffer<char> copy;
  if (may_overwrite(codes, keys, true)) copy = move_to_scratch(context, keys);
  keylink_table table = index_distinct(context, keys, codes.type);
  const u64 window = window_for(context, keys.bytes + codes.bytes);
  for (u64 first = 0; first < keys.count; first += window)
    find(table, keys.slice(first, window), codes.slice(first, window), 0, context.stream());
  return table;
}

}  // namespace

keylink_table factorize(const keylink_options& options, const Items& keys, const Items& codes) {
  keylink_options keeping = options;
  keeping.keep_keys = 1;
  Context context(keeping, keys.device);
  keylink_table table = options.row_functions.hash != nullptr
                            ? factorize_by_user(context, keys, codes)
                            : factorize_by_value(context, keys, codes);
  context.wait();
  return table;
}

}  // namespace keylink::host
