#include "build.hpp"
#include "group.hpp"
#include "parallel.hpp"
#include "primitives.hpp"

namespace keylink::host {
namespace {

/// Numbers the keys that are their own first appearance, in `ranks`, and returns how many there
/// are.
u64 rank_distinct(Context& context, const i64* first, u64 count, i64* ranks) {
  const u64 window = std::min(window_for(context, 5), count);
  const auto flag_buffer = context.scratch<u8>(window);
  const auto chosen_buffer = context.scratch<u32>(window);
  u8* flags = flag_buffer.get();
  u32* chosen = chosen_buffer.get();
  u64 distinct = 0;
  for (u64 begin = 0; begin < count; begin += window) {
    const u64 length = std::min(window, count - begin);
    for_each(context, length,
             [=] KEYLINK_LAMBDA(u64 i) { flags[i] = u64(first[begin + i]) == begin + i; });
    const u64 found = select(context, flags, length, chosen);
    for_each(context, found,
             [=] KEYLINK_LAMBDA(u64 j) { ranks[begin + chosen[j]] = i64(distinct + j); });
    distinct += found;
  }
  return distinct;
}

}  // namespace

keylink_table factorize(const keylink_options& options, const Items& keys, const Items& codes) {
  keylink_options keeping = options;
  keeping.keep_keys = 1;
  Context context(keeping, keys.device);
  const LocalItems local(context, keys, true);
  const Items all = local.items();
  const auto first_buffer = group(context, all).first;
  const auto rank_buffer = context.scratch<i64>(keys.count);
  const i64* first = first_buffer.get();
  const i64* ranks = rank_buffer.get();
  const u64 count = rank_distinct(context, first, keys.count, rank_buffer.get());
  check_position_type(codes.type, count, "the codes");

  const auto distinct_buffer = context.scratch<char>(count * all.bytes);
  const auto code_buffer = context.scratch<char>(keys.count * codes.bytes);
  const Items distinct(distinct_buffer.get(), count, all.type, context.device());
  const Items local_codes(code_buffer.get(), keys.count, codes.type, context.device());
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    local_codes.set_bits(i, ranks[first[i]]);
    if (u64(first[i]) == i) distinct.set_bytes(ranks[i], 0, all.at(i), all.bytes, all.grain);
  });
  keylink_table table = build(context, distinct, {});
  copy_items(context, local_codes, codes);
  context.wait();
  return table;
}

}  // namespace keylink::host
