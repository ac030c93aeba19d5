// Builds ordered keys into the trie where it is the smaller, and otherwise into the encoding of the
// sorted layout that suits them.
#pragma once

#include "layouts/trie/diagram.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// `values` have no bytes for an index.
keylink_table build_ordered(Context& context, const Items& keys, bool descending,
                            const Items& values);
template <class Word>
keylink_table build_ordered(Context& context, const OrderedKeys<Word>& keys, keylink_dtype key_type,
                            u128 flip, const Items& values);

/// Ends a build. `diagram` has all the keys, or is null if the trie was given up.
template <class Word>
keylink_table finish_ordered(Context& context, const OrderedKeys<Word>& keys,
                             const Diagram<Word>* diagram, keylink_dtype key_type, u128 flip,
                             const Items& values);

}  // namespace keylink::host
