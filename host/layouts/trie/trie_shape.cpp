#include "layouts/trie/trie_shape.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/status.hpp"

namespace keylink::host {

TrieShape::Level TrieShape::place(const Cut& cut, const Level& below) const {
  Level level{cut, false, below.child_bits};
  const bool root = cut.index == 0;
  // Three wide levels give the shortest lookup.
  const bool may_be_narrow =
      !root && cut.levels > 3 && (below.narrow || cut.index + 2 == cut.levels);
  if (may_be_narrow) {
    const u32 child_bits = std::max(below.child_bits, bit_width(below.last_node()));
    level.narrow = child_bits + std::max(bit_width(most_keys[cut.top]), 1U) <= 32;
    if (level.narrow) level.child_bits = child_bits;
  }
  level.begin = level_begin(below.end, root, level.node_bytes());
  // Every level but the root has an empty node too.
  level.end = level.begin + (root ? 1 : u64{nodes[cut.top]} + 1) * level.node_bytes();
  return level;
}

const char* TrieShape::objection(const Level& level) const {
  const Cut& cut = level.cut;
  if (level.end >> 34 != 0) return "it would take 16 GiB or more";
  if (cut.index == 0) return nullptr;
  if (cut.index + 1 < cut.levels && cut.stride > kMostInnerStride) {
    return "a level between the root and the last takes at most 15 bits";
  }
  if (!long_counts && most_keys[cut.top] >> 32 != 0) {
    return "a node below the root would hold 2^32 keys or more";
  }
  if ((cut.index == 1 || long_counts) && level.last_node() > device::kRootChildMask) {
    return "the level under the root takes too few bits for a trie of this size";
  }
  return nullptr;
}

std::vector<TrieShape::Level> TrieShape::levels(const Strides& strides) const {
  const u32 count = u32(strides.size());
  std::vector<Level> result(count);
  Level below;
  u32 top = device::kLeafBits;
  for (u32 index = count; index-- != 0;) {
    top += strides[index];
    result[index] = below = place({index, count, top, strides[index]}, below);
    if (const char* why = objection(below)) {
      fail(KEYLINK_UNSUITABLE_LAYOUT, "a trie cannot have these strides: ", why);
    }
  }
  return result;
}

Strides TrieShape::forced(const u8* strides) const {
  Strides result(strides, std::find(strides, strides + KEYLINK_MAX_LEVELS, 0));
  if (const u32 sum = std::accumulate(result.begin(), result.end(), 0U);
      sum != height - device::kLeafBits) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "the strides add up to ", sum, ", but must add up to ",
         height - device::kLeafBits, " for these keys");
  }
  if (const u32 widest = *std::max_element(result.begin(), result.end()); widest > kMostStride) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "a stride is ", widest, ", but a level takes at most 24 bits");
  }
  if (result.size() < kLeastLevels) result.insert(result.begin(), 0);
  return result;
}

}  // namespace keylink::host
