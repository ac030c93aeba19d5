#include "layouts/trie/trie_levels.hpp"

#include <numeric>

namespace keylink::host {
namespace {

u64 pack(Strides::const_iterator first, Strides::const_iterator end) {
  u64 packed = 0;
  while (end != first) packed = packed << 4 | *--end;
  return packed;
}

u32 unpack(u64 packed, Strides& strides) {
  u32 count = 0;
  for (; (packed & 15) != 0; packed >>= 4, ++count) strides.push_back(packed & 15);
  return count;
}

}  // namespace

void set_format(device::Trie& trie, const TrieFormat& format) {
  const Strides& strides = format.strides;
  const auto last = strides.end() - 1;
  trie.wide = pack(strides.begin() + 1, last - format.narrow_levels);
  trie.narrow = pack(last - format.narrow_levels, last);
  trie.root_shift = std::accumulate(strides.begin() + 1, strides.end(), device::kLeafBits);
  trie.root_mask = (1U << strides.front()) - 1;
  trie.last_path = ((u128{1, 0} << strides.front()) << trie.root_shift) - u128{1, 0};
  trie.last_stride = *last;
  trie.child_bits = format.child_bits;
  trie.child_mask = (1U << format.child_bits) - 1;
}

TrieFormat format_of(const device::Trie& trie) {
  Strides strides{bit_width(u64{trie.root_mask})};
  unpack(trie.wide, strides);
  const u32 narrow_levels = unpack(trie.narrow, strides);
  strides.push_back(trie.last_stride);
  return {strides, narrow_levels, trie.child_bits};
}

bool is_shallow(const device::Trie& trie) {
  return trie.common.layout == device::kTrie && trie.is_short() && trie.wide != 0 &&
         trie.wide <= kMostInnerStride && trie.narrow == 0;
}

TrieLevels::TrieLevels(const device::Trie& trie, const Header& header) : trie(trie) {
  const TrieFormat format = format_of(trie);
  count = u32(format.strides.size());
  u64 end_below = 0;
  for (u32 level = count; level-- != 0;) {
    const u32 stride = format.strides[level];
    const bool narrow = level + 1 < count && level + 1 + format.narrow_levels >= count;
    const u64 bytes = entry_bytes(narrow);
    levels[level] = {stride, narrow, level_begin(end_below, level == 0, bytes << stride) / bytes,
                     header.level_end[level]};
    end_below = levels[level].end * bytes;
  }
}

}  // namespace keylink::host
