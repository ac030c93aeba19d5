// Equal nodes have the same height, the same first suffix and the same gaps between their keys. A
// hash of those picks a bit of a bitmap, so a node whose bit is not yet set differs from all the
// nodes before it.
#include "layouts/trie/node_bound.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <keylink/device/hash.hpp>
#include <keylink/device/trie.hpp>

namespace keylink::host {
namespace {

/// The first keys say too little of the others to stop for.
constexpr u64 kGraceKeys = 256;

u64 hash_of(u64 word) { return word * 0x9e3779b97f4a7c15; }
u64 hash_of(u128 word) { return device::mix(word.low) + hash_of(word.high); }

}  // namespace

template <class Word>
bool surely_outgrow(const Word* keys, u64 count, u64 bytes) {
  const u64 most = most_nodes_within(bytes);
  const u32 hash_bits = bit_width(4 * most) + 1;
  std::vector<u64> seen(divide_up(u64{1} << hash_bits, 64));
  u64 nodes = 0;
  // The keys are taken from the last to the first. `gaps` sums the hashes of the gaps so far, so
  // the difference of two of its values stands for the gaps within a node.
  u64 gaps = 0;
  u64 gaps_at_end[kWordBits<Word>] = {};  // by height, at the last key of the current node
  for (u64 done = 1; done < count && nodes <= most; ++done) {
    // Keys that fall far behind the pace that would pass `most` have structure.
    if (done > kGraceKeys && nodes * count < most * done / 2) break;
    const Word key = keys[count - done], before = keys[count - done - 1];
    const u64 later_gaps = std::exchange(gaps, gaps + device::mix(hash_of(key - before)));
    // The key is the first of its node at each height below this.
    const u32 parted = bit_width(key ^ before);
    for (u32 height = device::kLeafBits; height < parted; height += height / 4) {
      const u64 within = later_gaps - std::exchange(gaps_at_end[height], gaps);
      const u64 suffix = hash_of(key << (kWordBits<Word> - height));
      const u64 bit = (suffix + within + hash_of(u64{height})) >> (64 - hash_bits);
      // The nodes that begin with a new node are new too, which spares testing every height.
      const u64 is_new = ~seen[bit / 64] >> bit % 64 & 1;
      nodes += is_new * std::min(height / 4, parted - height);
      seen[bit / 64] |= u64{1} << bit % 64;
    }
  }
  return nodes > most;
}

template bool surely_outgrow(const u64*, u64, u64);
template bool surely_outgrow(const u128*, u64, u64);

}  // namespace keylink::host
