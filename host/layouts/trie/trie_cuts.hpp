// Chooses a trie's strides by a model of what a lookup costs on a GPU.
#pragma once

#include <algorithm>
#include <vector>

#include "layouts/trie/trie_shape.hpp"

namespace keylink::host {

/// About as many lookups as pass through an L1 cache before it forgets a sector.
constexpr u64 kCutSamples = 2048;

/// Few keys get fewer samples, or choosing would take longer than building.
inline u64 cut_samples(u64 keys) {
  return std::min(round_up(divide_up(keys, 256), 32), kCutSamples);
}

/// A sample of keys, as `Diagram::sample` draws it.
struct SampledPaths {
  std::vector<u128> keys;
  std::vector<u32> nodes;
};

/// The cheapest strides that the format allows, or none if there are none. If those would have more
/// than `room` bytes of entries, it tries for smaller ones. `tune` is as in the options.
Strides choose_strides(const TrieShape& shape, const SampledPaths& sample, u64 room,
                       std::int32_t tune);

}  // namespace keylink::host
