// Chooses a trie's strides by a model of what a random lookup costs on a GPU.
#pragma once

#include <vector>

#include "trie_shape.hpp"

namespace keylink::host {

/// About as many lookups as pass through an L1 cache before it forgets a sector.
constexpr u64 kCutSamples = 2048;

/// A sample of keys, as `Diagram::sample` draws it.
struct SampledPaths {
  std::vector<u128> keys;
  std::vector<u32> nodes;
};

/// The cheapest strides that the format allows, or none if there are none.
Strides choose_strides(const TrieShape& shape, const SampledPaths& sample);

}  // namespace keylink::host
