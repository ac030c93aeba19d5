// The size of each level that a diagram could be cut into, and which cuts the format allows.
#pragma once

#include <vector>

#include "layouts/trie/trie_levels.hpp"

namespace keylink::host {

struct TrieShape {
  u32 height;                  // the bits below the prefix that all keys share
  std::vector<u32> nodes;      // by height
  std::vector<u64> most_keys;  // in one node, by height
  bool long_counts = false;    // as `device::kLongCounts`

  /// Level `index` of `levels`, which takes `stride` bits from height `top` down.
  struct Cut {
    u32 index;
    u32 levels;
    u32 top;
    u32 stride;
  };

  /// A level with its place in the array. By default, the nothing below the last level.
  struct Level {
    Cut cut{};
    bool narrow = false;
    u32 child_bits = 0;      // that the narrow levels need, up to here
    u64 begin = 0, end = 0;  // in bytes

    u64 node_bytes() const { return u64{entry_bytes(narrow)} << cut.stride; }
    /// The numbers of its empty node, and of its last.
    u64 first_node() const { return begin / node_bytes(); }
    u64 last_node() const { return end / node_bytes() - 1; }
  };

  /// Lays a level out after those below it.
  Level place(const Cut& cut, const Level& below) const;
  /// Why the format cannot hold the level, or null.
  const char* objection(const Level& level) const;

  /// The levels, top first. Throws if the format cannot hold one.
  std::vector<Level> levels(const Strides& strides) const;

  /// The options' strides, checked, and padded to two levels.
  Strides forced(const u8* strides) const;
};

}  // namespace keylink::host
