// Builds ordered keys into the trie where it is the smaller, and otherwise into the encoding of the
// sorted layout that suits them.
#pragma once

#include "immutable/inputs.hpp"
#include "layouts/trie/diagram.hpp"
#include "table/ordered_input.hpp"

namespace keylink::host {

/// Smaller tables are small and quick in any layout, so they stay in the format that every release
/// reads.
constexpr u64 kLeastFormat2Keys = 1024;

/// Throws unless such keys may get an ordered layout.
void check_can_be_ordered(keylink_dtype key_type, const keylink_options& options);

/// `planned` are the same keys, as in `BuildInputs`. `span` is that of all of them, if it is known.
keylink_table build_ordered(const PlacedKeys& keys, const PlacedKeys& planned, bool descending,
                            const Attachments& attached, const std::optional<KeySpan>& span = {});
template <class Word>
keylink_table build_ordered(Context& context, const OrderedKeys<Word>& keys,
                            const OrderedInput<Word>& input);

/// Ends a build. `diagram` has all the keys and is the planner's, or is null if the trie was given
/// up.
template <class Word>
keylink_table finish_ordered(Context& context, const OrderedKeys<Word>& keys,
                             const Diagram<Word>* diagram, const OrderedInput<Word>& input);

}  // namespace keylink::host
