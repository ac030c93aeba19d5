// Ordered keys as a binary decision diagram, in which equal subtrees are one node. A node of height
// h is a set of h-bit suffixes. At `kLeafBits` it is a bitmap, and above that a pair of children.
#pragma once

#include <vector>

#include <keylink/device/trie.hpp>

#include "arrays/order.hpp"

namespace keylink::host {

using device::kLeafBits;

/// Node 0 is the empty one at every height.
struct Nodes {
  u64* contents;  // the bitmap, or the low child and then the high one, in 32 bits each
  u64* sizes;     // keys in each node

  /// Steps to the child that `bit` picks. Returns the keys that this passes over.
  KEYLINK_FN u64 descend(u32& node, bool bit) const {
    const u64 children = contents[node];
    node = u32(bit ? children >> 32 : children);
    return bit ? sizes[u32(children)] : 0;
  }
};

/// A node, with any key from under it.
template <class Word>
struct Subtree {
  Word key{};
  u32 height = kLeafBits;
  u32 node = 0;
};

/// About as many lookups as pass through an L1 cache before it forgets a sector.
constexpr u64 kMostSamples = 2048;

/// Keys drawn at random. `nodes[h * keys.size() + i]` is the node at height h on the path of key i.
struct SampledPaths {
  std::vector<u128> keys;
  std::vector<u32> nodes;
};

/// A finished diagram. Its nodes are numbered by height and then by first appearance, so equal keys
/// give equal diagrams, whatever the device and the pieces.
template <class Word>
struct Diagram final : OrderedKeys<Word> {
  Buffer<u64> contents;
  Buffer<u64> sizes;
  std::vector<u32> begin;      // the first node of each height, and the end of the last
  std::vector<u64> most_keys;  // in one node of each height
  u64 key_count = 0;
  Subtree<Word> root;   // its key has only the bits above it, which all keys share
  SampledPaths sample;  // by which the diagram is cut into levels

  Nodes nodes() const { return {contents.get(), sizes.get()}; }
  /// With the empty one.
  u64 node_count() const { return begin.empty() ? 1 : begin.back(); }

  u64 count() const override { return key_count; }
  void read(Context& context, u64 first, u64 length, Word* to) const override;
};

struct ListedNode {
  u32 slot, height;
};

/// Nodes that are named by their slots in a table, with a list of them in no order.
struct NodesBySlot : Nodes {
  u64 slots;
  const ListedNode* listed;
  u64 count;
};

/// Numbers the nodes that `root` reaches, which has `key_count` keys. It waits once.
template <class Word>
Diagram<Word> number_nodes(Context& context, const NodesBySlot& table, const Subtree<Word>& root,
                           u64 key_count);

}  // namespace keylink::host
