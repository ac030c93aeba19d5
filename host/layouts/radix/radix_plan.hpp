// The sizes of a sparse trie or a radix tree, which a sweep over the keys counts before any block
// is allocated.
#pragma once

#include <optional>
#include <vector>

#include <keylink/device/radix.hpp>

#include "table/ordered_input.hpp"

namespace keylink::host {

/// Positions and children have 32 bits.
constexpr u64 kMostRadixItems = ~u32{0};

template <class Word>
constexpr u32 kMostLevels = kWordBits<Word> / device::kDigitBits;

struct RadixPlan {
  device::Radix table;
  /// Where each level's entries begin, by level. Level 0 has positions or leaves, from 0.
  std::vector<u64> level_begin;
  u64 bytes;
  u64 entry_reads = 0;  // of a tree, in finding each key once
};

/// A run of bits in which no two keys differ.
struct Gap {
  u32 at = 0, bits = 0;
};

/// A table with this many levels and no entries below its root, unless the root is too large.
template <class Word>
std::optional<device::Radix> root_for(const OrderedInput<Word>& input, u32 levels, Gap gap = {});

/// Lays out `sizes[level]` entries for each level between the root and level 0. There is no plan if
/// that makes more than `most_entries`.
std::optional<RadixPlan> plan_entries(device::Radix table, const std::vector<u64>& sizes,
                                      u64 most_entries);

/// A sparse trie's guide is over its positions, and then over the entries below its root.
inline u64 sparse_guide_bytes(const device::Radix& table) {
  return 4 * (device::radix_guide_words(table.common.count) +
              device::radix_guide_words(table.entries - table.roots));
}

inline u64 tree_guide_bytes(const device::Radix& table) {
  return 4 * device::radix_guide_words(table.common.count);
}

}  // namespace keylink::host
