// A trie's levels as arrays, and what follows from their entries. Building and checking share it.
#pragma once

#include <vector>

#include <keylink/device/trie.hpp>

#include "table/block.hpp"

namespace keylink::host {

/// Strides, top first. There are at least two, and only the root's and the last may be 0.
using Strides = std::vector<u32>;

constexpr u32 kLeastLevels = 2;
constexpr u32 kMostInnerStride = 15;
constexpr u32 kMostStride = 24;

/// What a view says of a trie's levels.
struct TrieFormat {
  Strides strides;
  u32 narrow_levels;  // they lie just above the last
  u32 child_bits;
};

/// Fills in, or reads back, the shifts and masks of a view.
void set_format(device::Trie& trie, const TrieFormat& format);
TrieFormat format_of(const device::Trie& trie);

/// Whether a trie may have the flag `kShallowTrie`.
bool is_shallow(const device::Trie& trie);

KEYLINK_FN u32 entry_bytes(bool narrow) { return narrow ? 4 : 8; }

/// The byte at which a level begins: on a cache line, and below the root, on a whole node.
inline u64 level_begin(u64 end_below, bool root, u64 node_bytes) {
  return round_up(end_below, root ? 128 : std::max<u64>(node_bytes, 128));
}

struct TrieLevels {
  /// Reads the trie's format, and where the header says that its levels end.
  TrieLevels(const device::Trie& trie, const Header& header);

  struct Level {
    u32 stride;
    bool narrow;
    u64 begin, end;  // in its own entries
    KEYLINK_FN u32 mask() const { return (1U << stride) - 1; }
  };

  device::Trie trie;
  u32 count;
  Level levels[KEYLINK_MAX_LEVELS]{};

  KEYLINK_FN const Level& operator[](u32 level) const { return levels[level]; }
  KEYLINK_FN u64 entry(u32 level, u64 at) const {
    return trie.entry(u32(at), levels[level].narrow);
  }
  /// Whether the level counts keys in 40 bits.
  KEYLINK_FN bool is_long(u32 level) const {
    const bool wide = level + 1 < count && !levels[level].narrow;
    return level == 0 || (wide && (trie.common.layout & device::kLongCounts) != 0);
  }
  KEYLINK_FN u64 before(u32 level, u64 at) const {
    return is_long(level) ? device::root_count(entry(level, at)) : u32(entry(level, at));
  }
  /// The first entry of the node that an entry above the last level leads to.
  KEYLINK_FN u64 child(u32 level, u64 at) const {
    const u64 node = entry(level, at) >> 32 & (is_long(level) ? device::kRootChildMask : ~0U);
    return node << levels[level + 1].stride;
  }
  /// The keys in the node, up to and including those under entry `at`.
  KEYLINK_FN u64 through(u32 level, u64 at) const {
    u64 keys = before(level, at);
    for (; level + 1 < count; ++level) {
      at = child(level, at) + levels[level + 1].mask();
      keys += before(level + 1, at);
    }
    return keys + device::count_ones(u32(entry(level, at) >> 32));
  }

  KEYLINK_FN u32 guide_word(u32 level, u64 at) const {
    const Level& own = levels[level];
    const u64 slice = (at - own.begin) & own.mask();
    const u64 node = at - slice;
    const u64 keys = through(level, node + own.mask());
    if (keys == 0) return 0;
    const u32 shift = bit_width((keys - 1) >> own.stride);
    if (slice == 0) return shift;
    const u64 rank = slice << shift < keys ? slice << shift : keys - 1;
    const u64 next = first_where(1, u64{own.mask()} + 1,
                                 [&](u64 digit) { return before(level, node + digit) > rank; });
    return u32(next - 1);
  }
};

}  // namespace keylink::host
