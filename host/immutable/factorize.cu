#include "arrays/group.hpp"
#include "immutable/build.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

keylink_table factorize(const keylink_options& options, const Items& keys, const Items& codes) {
  keylink_options keeping = options;
  keeping.keep_keys = 1;
  Context context(keeping, keys.device);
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
  const auto code_buffer = context.scratch<char>(keys.count * codes.bytes);
  const Items distinct(distinct_buffer.get(), count, all.type, context.device());
  const Items local_codes(code_buffer.get(), keys.count, codes.type, context.device());
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    const u64 code = ends[first[i]] - 1;
    local_codes.set_bits(i, code);
    if (u64(first[i]) == i) distinct.set_bytes(code, 0, all.at(i), all.bytes, all.alignment);
  });
  keylink_table table = build(context, distinct, {});
  copy_items(context, local_codes, codes);
  context.wait();
  return table;
}

}  // namespace keylink::host
