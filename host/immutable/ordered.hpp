// Builds ordered keys into the trie where it is the smaller, and otherwise into the encoding of the
// sorted layout that suits them.
#pragma once

#include "layouts/trie/diagram.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Smaller tables are small and quick in any layout, so they stay in the format that every release
/// reads.
constexpr u64 kLeastFormat2Keys = 1024;

/// Throws unless such keys may get an ordered layout.
void check_can_be_ordered(keylink_dtype key_type, const keylink_options& options);

keylink_table build_ordered(Context& context, const Items& keys, bool descending,
                            const Attachments& attached);
template <class Word>
keylink_table build_ordered(Context& context, const OrderedKeys<Word>& keys, keylink_dtype key_type,
                            u128 flip, const Attachments& attached);

/// Ends a build. `diagram` has all the keys, or is null if the trie was given up.
template <class Word>
keylink_table finish_ordered(Context& context, const OrderedKeys<Word>& keys,
                             const Diagram<Word>* diagram, keylink_dtype key_type, u128 flip,
                             const Attachments& attached);

}  // namespace keylink::host
