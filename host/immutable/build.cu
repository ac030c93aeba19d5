#include "immutable/build.hpp"

#include "arrays/group.hpp"
#include "immutable/ordered.hpp"
#include "layouts/hashed/hashed.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

keylink_table build_by_user(Context& context, const Items& keys, const Items& values) {
  const LocalItems local(context, keys, true);
  {
    const auto buffer = first_positions(context, local.items());
    const i64* first = buffer.get();
    const u64 repeat =
        find_first(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { return u64(first[i]) != i; });
    if (repeat != kNone) {
      fail_on_duplicate(fetch_item(context, keys, repeat), keys.type, context.read(first + repeat),
                        repeat);
    }
  }
  const auto hashes = user_hashes(context, local.items());
  return build_hashed(context, local.items(), values,
                      Items(hashes.get(), keys.count, dtype_of<u64>(), context.device()));
}

keylink_table choose_and_build(Context& context, const Items& keys, const Items& values) {
  const keylink_options& options = context.options();
  if (options.row_functions.hash != nullptr) return build_by_user(context, keys, values);
  if (is_integer(keys.type) && options.layout != KEYLINK_LAYOUT_HASHED) {
    Order order;
    if (order.extend(context, keys))
      return build_ordered(context, keys, order.descending(), values);
    if (options.layout != KEYLINK_LAYOUT_AUTO) {
      order.fail_out_of_order(KEYLINK_UNSUITABLE_LAYOUT,
                              "the trie and the sorted layout need keys in order, but ");
    }
  }
  return build_hashed(context, keys, values);
}

}  // namespace

void check_keys(const Items& keys, const keylink_options& options) {
  check_key_type(keys.type, "the keys");
  const bool ordered =
      options.layout == KEYLINK_LAYOUT_TRIE || options.layout == KEYLINK_LAYOUT_SORTED;
  if (ordered && (is_row(keys.type) || options.row_functions.hash != nullptr)) {
    fail(KEYLINK_UNSUITABLE_LAYOUT,
         "the trie and the sorted layout need integer keys in order, and neither rows nor keys "
         "under a user's hash have an order");
  }
  if (options.row_mask != nullptr && !is_row(keys.type)) {
    fail(KEYLINK_INVALID_ARGUMENT, "row_mask is for rows, but the keys are ", type_name(keys.type));
  }
}

keylink_table build(Context& context, const Items& keys, const Items& values) {
  keylink_table table =
      context.with_available_scratch([&] { return choose_and_build(context, keys, values); });
  context.report(keys.count, keys.count);
  return table;
}

}  // namespace keylink::host
