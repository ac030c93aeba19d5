#include "immutable/ordered.hpp"

#include <optional>

#include "immutable/packed_rows.hpp"
#include "layouts/radix/radix_tree.hpp"
#include "layouts/radix/sparse_trie.hpp"
#include "layouts/sorted/sorted.hpp"
#include "layouts/trie/node_bound.hpp"
#include "layouts/trie/reducer.hpp"
#include "layouts/trie/trie.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// The most bytes that a trie may take.
template <class Word>
u64 room_for_trie(const Context& context, const OrderedInput<Word>& input) {
  return context.options().layout == KEYLINK_LAYOUT_TRIE ? kNone : least_sorted_bytes(input);
}

template <class Word>
std::optional<Diagram<Word>> reduce(Context& context, const OrderedKeys<Word>& keys, u64 room) {
  if (context.options().layout == KEYLINK_LAYOUT_SORTED) return std::nullopt;
  Buffer<Word> scratch;
  if (!context.on_gpu() && keys.count() <= kMostSmallKeys && room != kNone &&
      surely_outgrow(keys.words(context, 0, keys.count(), scratch), keys.count(), room))
    return std::nullopt;
  Reducer<Word> reducer(context, keys.count(), room);
  for (u64 done = 0; done < keys.count();) {
    context.report(done, keys.count());
    const u64 length = std::min(Reducer<Word>::piece_after(context, done), keys.count() - done);
    if (!reducer.add(context, keys.words(context, done, length, scratch), length))
      return std::nullopt;
    done += length;
  }
  scratch = {};
  return std::move(reducer).finish(context);
}

/// Builds keys that get no trie. docs/layouts.md gives the reasons for these choices.
template <class Word>
keylink_table build_without_trie(Context& context, const OrderedKeys<Word>& keys,
                                 const OrderedInput<Word>& input) {
  const u64 count = keys.count();
  const Spills spills = count_spills(input);
  const bool clustered = spills.counted > spills.if_uniform + count / 20;
  const bool products = context.options().tune == KEYLINK_TUNE_PRODUCTS;
  if (context.options().format >= 2 && count >= kLeastFormat2Keys && count <= kMostRadixItems &&
      (clustered || products)) {
    const u64 most_bytes = 2 * sizeof(Word) * count;
    auto trie = plan_sparse_trie(input, products ? sizeof(Word) * count : 0);
    if (trie && trie->bytes > most_bytes) trie.reset();
    if (clustered && !(trie && products)) {
      const auto tree = plan_radix_tree(input);
      if (tree && tree->bytes <= (trie ? trie->bytes / 3 * 2 : most_bytes))
        return build_radix_tree(context, keys, input, *tree);
    }
    if (trie) return build_sparse_trie(context, keys, input, *trie);
  }
  return build_sorted(context, keys, input, spills.counted);
}

template <class Word>
keylink_table build_as(const PlacedKeys& keys, const PlacedKeys& planned, u128 flip,
                       const Attachments& attached, const std::optional<KeySpan>& span) {
  ArrayKeys<Word> planned_words(planned.items, flip);
  if (keys.items.count <= kMostSmallKeys) planned_words.keep_words(planned.context);
  return build_ordered<Word>(
      keys.context, ArrayKeys<Word>(keys.items, flip),
      {planned.context, planned_words, keys.items.type, flip, attached, span});
}

}  // namespace

void check_can_be_ordered(keylink_dtype key_type, const keylink_options& options) {
  const bool are_integers = key_type.kind == KEYLINK_INT || key_type.kind == KEYLINK_UINT;
  if (!are_integers || options.row_functions.hash != nullptr || options.row_mask != nullptr) {
    fail(KEYLINK_UNSUITABLE_LAYOUT,
         "the trie and the sorted layout need integer keys in order, and neither rows of other "
         "types nor keys under a mask or a user's hash have an order");
  }
  if (is_row(key_type) && (options.format < 2 || column_type(key_type).bytes == 0)) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "rows have an order only in format 2, and with at most ",
         device::kMostPackedRowBytes, " bytes of integers of up to 64 bits");
  }
}

keylink_table build_ordered(const PlacedKeys& keys, const PlacedKeys& planned, bool descending,
                            const Attachments& attached, const std::optional<KeySpan>& span) {
  const u128 flip = flip_for(keys.items.type, descending);
  return keys.items.bytes == 16 ? build_as<u128>(keys, planned, flip, attached, span)
                                : build_as<u64>(keys, planned, flip, attached, span);
}

template <class Word>
keylink_table build_ordered(Context& context, const OrderedKeys<Word>& keys,
                            const OrderedInput<Word>& input) {
  const auto diagram = reduce(input.planner, input.keys, room_for_trie(context, input));
  return finish_ordered(context, keys, diagram ? &*diagram : nullptr, input);
}

template <class Word>
keylink_table finish_ordered(Context& context, const OrderedKeys<Word>& keys,
                             const Diagram<Word>* diagram, const OrderedInput<Word>& input) {
  if (diagram != nullptr) {
    const u64 room = room_for_trie(context, input);
    const TriePlan<Word> trie(context, *diagram, input, room);
    if (trie.feasible() && trie.bytes() <= room) return trie.build(context);
    if (context.options().layout == KEYLINK_LAYOUT_TRIE) {
      fail(KEYLINK_UNSUITABLE_LAYOUT,
           "a trie cannot hold these keys: it would take 16 GiB or more, or in format 1 have 2^32 "
           "keys under one entry of its root; use the sorted layout");
    }
  }
  return build_without_trie(context, keys, input);
}

template keylink_table build_ordered(Context&, const OrderedKeys<u64>&, const OrderedInput<u64>&);
template keylink_table build_ordered(Context&, const OrderedKeys<u128>&, const OrderedInput<u128>&);
template keylink_table finish_ordered(Context&, const OrderedKeys<u64>&, const Diagram<u64>*,
                                      const OrderedInput<u64>&);
template keylink_table finish_ordered(Context&, const OrderedKeys<u128>&, const Diagram<u128>*,
                                      const OrderedInput<u128>&);

}  // namespace keylink::host
