// Chooses a trie's strides by a model of what a lookup costs on a GPU.
#pragma once

#include "layouts/trie/diagram.hpp"
#include "layouts/trie/trie_shape.hpp"

namespace keylink::host {

/// The cheapest strides that the format allows, or none if there are none. If those would have more
/// than `room` bytes of entries, it tries for smaller ones. `tune` is as in the options.
Strides choose_strides(const TrieShape& shape, const SampledPaths& sample, u64 room,
                       std::int32_t tune);

}  // namespace keylink::host
