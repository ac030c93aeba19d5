// A trie's levels as arrays, and what follows from their entries. Building and checking share it.
#pragma once

#include <vector>

#include <keylink/device/trie.hpp>

#include "block.hpp"

namespace keylink::host {

/// Strides, top first. A trie has three levels or more, so the first two may be 0.
using Strides = std::vector<u32>;

constexpr u32 kLeastLevels = 3;
/// A root entry has 24 bits for its child, so each of the first two levels has at most 2^23
/// entries.
constexpr u32 kMostRootStride = 23;
constexpr u32 kMostDeepStride = 15;
constexpr u32 kMostLowStride = 24;

/// Fills in, or reads back, the shifts and masks of a view.
void set_strides(device::Trie& trie, const Strides& strides);
Strides strides_of(const device::Trie& trie);

inline bool is_shallow(const device::Trie& trie) {
  return trie.common.layout == device::kTrie && trie.deep == 0 && trie.common.count >> 32 == 0;
}

struct TrieLevels {
  TrieLevels(const device::Trie& trie, const Header& header);

  const u64* entries;
  u32 count;
  u32 stride[KEYLINK_MAX_LEVELS]{};
  u32 begin[KEYLINK_MAX_LEVELS + 1]{};  // each level's first entry, and the end of the last

  KEYLINK_FN u32 mask(u32 level) const { return (1U << stride[level]) - 1; }
  KEYLINK_FN u64 before(u32 level, u64 at) const {
    return level == 0 ? device::root_count(entries[at]) : u32(entries[at]);
  }
  /// In the last level, the bitmap.
  KEYLINK_FN u32 child(u32 level, u64 at) const {
    return u32(entries[at] >> 32) & (level == 0 ? device::kRootChildMask : ~0U);
  }
  /// The keys in the node, up to and including those under entry `at`.
  KEYLINK_FN u64 through(u32 level, u64 at) const {
    u64 keys = before(level, at);
    for (; level + 1 < count; ++level) {
      at = u64{child(level, at)} + mask(level + 1);
      keys += before(level + 1, at);
    }
    return keys + device::count_ones(child(level, at));
  }

  KEYLINK_FN u32 guide_word(u32 level, u64 at) const {
    const u64 slice = (at - begin[level]) & mask(level);
    const u64 node = at - slice;
    const u64 keys = through(level, node + mask(level));
    if (keys == 0) return 0;
    const u32 shift = bit_width((keys - 1) >> stride[level]);
    const u64 rank = slice << shift < keys ? slice << shift : keys - 1;
    const u64 next = first_where(1, u64{mask(level)} + 1,
                                 [&](u64 digit) { return before(level, node + digit) > rank; });
    return shift << device::kGuideEntryBits | u32(next - 1);
  }
};

}  // namespace keylink::host
