// Chooses an immutable table's layout. docs/layouts.md gives the reasons for the choices.
#include "immutable/build.hpp"

#include <optional>

#include "arrays/group.hpp"
#include "immutable/inputs.hpp"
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
std::optional<keylink_table> build_if_ordered(const PlacedKeys& keys, const PlacedKeys& planned,
                                              const Survey& survey, const Attachments& attached) {
  const keylink_options& options = keys.context.options();
  const bool forced = must_be_ordered(options);
  if (options.layout == KEYLINK_LAYOUT_HASHED || (survey.is_shuffled() && !forced))
    return std::nullopt;
  if (survey.is_ordered())
    return build_ordered(keys, planned, survey.falls(), attached, survey.exact_span());
  Order order;
  if (order.extend(planned.context, planned.items))
    return build_ordered(keys, planned, order.descending(), attached);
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

/// Whether the layout depends on the keys' order or range. If not, it is the plain hashed one.
bool needs_survey(const Context& context, const Items& keys) {
  const keylink_options& options = context.options();
  if (is_integer(keys.type))
    return options.layout != KEYLINK_LAYOUT_HASHED || may_pack(context, keys);
  return column_type(keys.type).bytes != 0 && options.row_mask == nullptr &&
         (must_be_ordered(options) || may_pack(context, keys));
}

std::optional<keylink_table> build_integers(const PlacedKeys& placed, const PlacedKeys& planned,
                                            const Attachments& attached) {
  Context& context = placed.context;
  const Items& keys = placed.items;
  const keylink_options& options = context.options();
  Survey survey(planned.context, planned.items);
  if (auto table = build_if_ordered(placed, planned, survey, attached)) return table;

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

std::optional<keylink_table> build_packed_rows(const PlacedKeys& placed, const PlacedKeys& planned,
                                               const Items& values) {
  Context& context = placed.context;
  const Items& rows = placed.items;
  const keylink_options& options = context.options();
  Survey survey(planned.context, planned.items);
  if (total_bits(survey.ranges()) <= 64) survey.complete();
  if (total_bits(survey.ranges()) > 64) {
    if (must_be_ordered(options)) fail_on_wide_ranges(survey.ranges());
    return std::nullopt;
  }
  const RowPacking packing(rows.type, survey.ranges());
  const PackedRows<u64> packed(rows, packing);
  const PackedRows<u64> planned_packed(planned.items, packing);
  const Items keys = packed.on(context);
  if (auto table =
          build_if_ordered({context, keys}, {planned.context, planned_packed.on(planned.context)},
                           survey, {values, &packing}))
    return table;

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
  const bool plans = attached.appendix == nullptr && needs_survey(context, keys);
  BuildInputs inputs(context, keys, attached.values, plans);
  const Attachments placed{inputs.values(), attached.appendix};
  if (plans) {
    auto table = is_integer(keys.type)
                     ? build_integers(inputs.keys(), inputs.planned(), placed)
                     : build_packed_rows(inputs.keys(), inputs.planned(), placed.values);
    if (table) return std::move(*table);
  }
  return build_hashed(context, inputs.keys().items, placed);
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
