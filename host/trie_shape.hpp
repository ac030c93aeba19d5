// The size of each level that a diagram could be cut into, and which cuts the format allows.
#pragma once

#include <string>
#include <vector>

#include "trie_levels.hpp"

namespace keylink::host {

/// An entry and its guide word.
constexpr u64 kBytesPerEntry = 12;

struct TrieShape {
  u32 height;              // the bits below the prefix that all keys share
  u32 tallest_small;       // as in `Diagram`
  std::vector<u32> nodes;  // by height

  /// Level `index` of `levels`, which takes `stride` bits from height `top` down.
  struct Level {
    u32 index;
    u32 levels;
    u32 top;
    u32 stride;
  };

  /// Every level but the root has an empty node too.
  u64 entries(const Level& level) const {
    return (level.index == 0 ? 1 : u64{nodes[level.top]} + 1) << level.stride;
  }
  /// Why the format cannot hold the level, or null.
  const char* objection(const Level& level) const;

  std::vector<Level> levels(const Strides& strides) const;
  u64 entries(const Strides& strides) const;

  /// The options' strides, checked, and padded to three levels.
  Strides forced(const u8* strides) const;
};

}  // namespace keylink::host
