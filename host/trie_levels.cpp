#include "trie_levels.hpp"

#include <algorithm>
#include <numeric>

namespace keylink::host {

void set_strides(device::Trie& trie, const Strides& strides) {
  const auto mask = [](u32 stride) { return (1U << stride) - 1; };
  const std::size_t middle = strides.size() - 2;
  trie.root_shift = std::accumulate(strides.begin() + 1, strides.end(), device::kLeafBits);
  trie.root_mask = mask(strides.front());
  trie.deep = 0;
  for (std::size_t level = middle - 1; level > 0; --level)
    trie.deep = trie.deep << 4 | strides[level];
  trie.middle_shift = device::kLeafBits + strides.back();
  trie.middle_mask = mask(strides[middle]);
  trie.last_mask = mask(strides.back());
}

Strides strides_of(const device::Trie& trie) {
  Strides strides{bit_width(u64{trie.root_mask})};
  for (u64 deep = trie.deep; deep != 0; deep >>= 4) strides.push_back(deep & 15);
  strides.push_back(bit_width(u64{trie.middle_mask}));
  strides.push_back(bit_width(u64{trie.last_mask}));
  return strides;
}

TrieLevels::TrieLevels(const device::Trie& trie, const Header& header)
    : entries(reinterpret_cast<const u64*>(trie.common.address + device::kHeaderBytes)) {
  const Strides strides = strides_of(trie);
  count = u32(strides.size());
  std::copy(strides.begin(), strides.end(), stride);
  std::copy_n(header.level_end, count, begin + 1);
}

}  // namespace keylink::host
