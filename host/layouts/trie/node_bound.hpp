// Tells cheaply that few keys have too little structure for a trie. A CPU would take several times
// as long as the rest of the build to find that out by making the nodes.
#pragma once

#include "runtime/words.hpp"

namespace keylink::host {

/// No trie of `bytes` has more nodes in its diagram: each takes 4 bytes of entries, and their
/// guide.
constexpr u64 most_nodes_within(u64 bytes) { return bytes / 6 + 1; }

/// True only if the diagram of these ascending keys, in host memory, has more nodes than a trie of
/// `bytes` can. False proves nothing.
template <class Word>
bool surely_outgrow(const Word* keys, u64 count, u64 bytes);

}  // namespace keylink::host
