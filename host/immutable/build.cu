// Chooses an immutable table's layout. docs/layouts.md gives the reasons for the choices.
#include "immutable/build.hpp"

#include <optional>

#include "arrays/group.hpp"
#include "immutable/ordered.hpp"
#include "immutable/packed_rows.hpp"
#include "layouts/hashed/hashed.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

bool must_be_ordered(const keylink_options& options) {
  return options.layout == KEYLINK_LAYOUT_TRIE || options.layout == KEYLINK_LAYOUT_SORTED;
}

keylink_table build_by_user(Context& context, const Items& keys, const Attachments& attached) {
  const LocalItems local(context, keys, true);
  {
    const auto buffer = first_positions(context, local.items());
    const i64* first = buffer.get();
    const u64 repeat =
        find_first(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { return u64(first[i]) != i; });
    if (repeat != kNone) {
      fail_on_duplicate(text_of(keys, fetch_item(context, keys, repeat)),
                        context.read(first + repeat), repeat);
    }
  }
  const auto hashes = user_hashes(context, local.items());
  return build_hashed(context, local.items(), attached,
                      Items(hashes.get(), keys.count, dtype_of<u64>(), context.device()));
}

/// Builds integers if they are in order and the options allow it. `survey` is of them, or of the
/// rows that they stand for.
std::optional<keylink_table> build_if_ordered(Context& context, const Items& keys,
                                              const Survey& survey, const Attachments& attached) {
  const bool forced = must_be_ordered(context.options());
  if (context.options().layout == KEYLINK_LAYOUT_HASHED || (survey.is_shuffled() && !forced))
    return std::nullopt;
  if (survey.is_ordered()) {
    // The survey of rows is not of their integers, and the span of 128-bit keys may wrap around.
    const bool knows_ends = keys.source == nullptr && keys.bytes <= 8;
    return build_ordered(context, keys, survey.falls(), attached,
                         knows_ends ? std::optional(survey.span()) : std::nullopt);
  }
  Order order;
  if (order.extend(context, keys))
    return build_ordered(context, keys, order.descending(), attached);
  if (!forced) return std::nullopt;
  order.fail_out_of_order(KEYLINK_UNSUITABLE_LAYOUT,
                          "the trie and the sorted layout need keys in order, but ");
}

bool may_pack(const Context& context, const Items& keys) {
  return context.options().format >= 2 && keys.count >= kLeastFormat2Keys;
}

/// Whether a hashed table of rows or of 128-bit keys has `key_at`.
bool keeps_wide_keys(const keylink_options& options) {
  return options.assume_present == 0 || options.keep_keys != 0;
}

std::optional<keylink_table> build_integers(Context& context, const Items& keys,
                                            const Attachments& attached) {
  const keylink_options& options = context.options();
  if (options.layout == KEYLINK_LAYOUT_HASHED && !may_pack(context, keys)) return std::nullopt;
  Survey survey(context, keys);
  if (auto table = build_if_ordered(context, keys, survey, attached)) return table;

  const bool kept = keys.bytes == 16 ? keeps_wide_keys(options) : options.keep_keys != 0;
  const auto saves_memory = [&] {
    return may_pack(context, keys) && survey.span().extent != kNone &&
           packed_bytes({keys, survey.span(), kept}, attached.values) <
               hashed_bytes(options, keys, attached.values);
  };
  if (!saves_memory()) return std::nullopt;
  survey.complete();
  if (!saves_memory()) return std::nullopt;
  return build_packed(context, {keys, survey.span(), kept}, attached);
}

std::optional<keylink_table> build_packed_rows(Context& context, const Items& rows,
                                               const Items& values) {
  const keylink_options& options = context.options();
  const bool forced = must_be_ordered(options);
  if (column_type(rows.type).bytes == 0 || options.row_mask != nullptr ||
      !(forced || may_pack(context, rows)))
    return std::nullopt;
  Survey survey(context, rows);
  if (total_bits(survey.ranges()) <= 64) survey.complete();
  if (total_bits(survey.ranges()) > 64) {
    if (forced) fail_on_wide_ranges(survey.ranges());
    return std::nullopt;
  }
  const RowPacking packing(rows.type, survey.ranges());
  const PackedRows<u64> packed(rows, packing);
  const Items keys = packed.on(context);
  if (auto table = build_if_ordered(context, keys, survey, {values, &packing})) return table;

  // One read in place of two is worth a quarter more memory.
  const Distances distances(keys, {{}, device::ones(std::max(packing.bits(), 1U))}, true);
  if (!keeps_wide_keys(options) ||
      packed_bytes(distances, values) / 5 > hashed_bytes(options, rows, values) / 4)
    return std::nullopt;
  return build_packed(context, distances, {values, &packing});
}

keylink_table choose_and_build(Context& context, const Items& keys, const Attachments& attached) {
  if (context.options().row_functions.hash != nullptr)
    return build_by_user(context, keys, attached);
  // A multimap's runs take the words of the view that packed keys would need.
  if (attached.appendix != nullptr) return build_hashed(context, keys, attached);
  auto table = is_integer(keys.type) ? build_integers(context, keys, attached)
                                     : build_packed_rows(context, keys, attached.values);
  return table ? std::move(*table) : build_hashed(context, keys, attached);
}

}  // namespace

void check_keys(const Items& keys, const keylink_options& options) {
  check_key_type(keys.type, "the keys");
  if (must_be_ordered(options)) check_can_be_ordered(keys.type, options);
  if (options.row_mask != nullptr && !is_row(keys.type)) {
    fail(KEYLINK_INVALID_ARGUMENT, "row_mask is for rows, but the keys are ", type_name(keys.type));
  }
}

keylink_table build(Context& context, const Items& keys, const Attachments& attached) {
  keylink_table table =
      context.with_available_scratch([&] { return choose_and_build(context, keys, attached); });
  context.report(keys.count, keys.count);
  return table;
}

}  // namespace keylink::host
