// Chooses a trie's strides by a model of what a random lookup costs on a GPU.
#pragma once

#include <algorithm>
#include <vector>

#include "trie_shape.hpp"

namespace keylink::host {

/// The sample's size: about as many lookups as pass through an L1 cache before it forgets a sector,
/// or fewer for so few keys that choosing would take longer than building.
inline u64 cut_samples(u64 keys) { return std::min<u64>(round_up(divide_up(keys, 256), 32), 2048); }

/// A sample of keys, as `Diagram::sample` draws it.
struct SampledPaths {
  std::vector<u128> keys;
  std::vector<u32> nodes;
};

/// The cheapest strides that the format allows, or none if there are none.
Strides choose_strides(const TrieShape& shape, const SampledPaths& sample);

}  // namespace keylink::host
