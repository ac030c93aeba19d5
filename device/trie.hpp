// The trie: ordered keys with structure. Equal subtrees are stored once, and a key's position is
// the sum of the counts along its path.
//
//   key ^ base:  | 0...0 | root | deep levels (0 to 13) | middle | last | 31 - bit (5) |
//
// Each level's digit picks an entry of the current node. All nodes lie in one array of 8-byte
// entries:
//
//   root    | keys before it, low (32) | child's first entry (24) | keys before it, high (8) |
//   inner   | keys before it in the node (32) | child's first entry (32) |
//   last    | keys before it in the node (32) | bitmap of 32 keys (32) |
//
// An absent prefix leads to its level's empty node, so only the bitmap is tested.
//
// The guide has a 32-bit word per entry, for `key_at`. Word j of a node holds the entry of the key
// of rank j << shift (26 bits); the shift (6 bits) is read from the node's first word.
#ifndef KEYLINK_DEVICE_TRIE_HPP
#define KEYLINK_DEVICE_TRIE_HPP

#include "descriptor.hpp"

namespace keylink::device {

constexpr u32 kLeafBits = 5;
constexpr u32 kRootChildMask = (1U << 24) - 1;
constexpr u32 kGuideEntryBits = 26;

KEYLINK_FN u64 root_count(u64 entry) { return entry >> 56 << 32 | u32(entry); }

struct Trie {
  Common common;
  u128 base;  // takes away the sign, the direction and the shared prefix, and flips the low bits
  u64 guide;  // offset of the guide
  u64 deep;   // the deep levels' strides, 4 bits each from the low end
  u32 root_shift, root_mask;
  u32 middle_shift, middle_mask;
  u32 last_mask;
  u32 unused;

  KEYLINK_FN u64 entry(u32 at) const { return load<u64>(common.address + kHeaderBytes, at); }
  KEYLINK_FN u32 guide_word(u32 at) const { return load<u32>(common.address + guide, at); }

  /// A matrix-vector product is bound by these instructions, so a `Shallow` trie skips what it can.
  template <bool Shallow = false, class Word>
  KEYLINK_FN Match find(Word key) const {
    const Word path = key ^ to_word<Word>(base);
    if (to_word<Word>(u64{root_mask}) < path >> root_shift) return miss();
    u32 node = 0;
    u32 before = 0;
    descend(u32(low_word(path >> root_shift)), node, before);
    u64 above = 0;
    if constexpr (!Shallow) {
      above = root_count(u64{node} << 32 | before);
      before = 0;
      node &= kRootChildMask;
      u32 shift = root_shift;
      KEYLINK_NO_UNROLL
      for (u64 strides = deep; u32(strides) != 0; strides >>= 4) {
        const u32 stride = u32(strides) & 15;
        shift -= stride;
        descend(u32(low_word(path >> shift)) & ~(~0U << stride), node, before);
      }
    }
    descend(u32(low_word(path >> middle_shift)) & middle_mask, node, before);
    descend(u32(low_word(path)) >> kLeafBits & last_mask, node, before);
    const u32 up_to_key = node << (u32(low_word(path)) & 31);
    if (int(up_to_key) >= 0) return miss();
    return {true, above + (before + count_ones(up_to_key) - 1)};
  }

  template <class Word>
  KEYLINK_FN Word key_at(u64 position) const {
    const u32 top = locate<u64>(0, root_mask, position);
    const u64 root = entry(top);
    u32 node = u32(root >> 32) & kRootChildMask;
    u32 rank = u32(position) - u32(root);
    u32 shift = root_shift;
    Word path = to_word<Word>(u64{top}) << shift;
    KEYLINK_NO_UNROLL
    for (u64 strides = deep; u32(strides) != 0; strides >>= 4) {
      const u32 stride = u32(strides) & 15;
      shift -= stride;
      path = path | to_word<Word>(descend_to_rank(~(~0U << stride), node, rank)) << shift;
    }
    path = path | to_word<Word>(descend_to_rank(middle_mask, node, rank)) << middle_shift;
    const u64 last = descend_to_rank(last_mask, node, rank) << kLeafBits;
    return (path | to_word<Word>(last | (31 - select_bit(node, rank)))) ^ to_word<Word>(base);
  }

 private:
  KEYLINK_FN void descend(u32 digit, u32& node, u32& before) const {
    const u64 step = entry(node + digit);
    before += u32(step);
    node = u32(step >> 32);
  }

  /// The digit under which the node's key of `rank` lies. `Count` is u64 for the root.
  template <class Count>
  KEYLINK_FN u32 locate(u32 node, u32 mask, Count rank) const {
    constexpr u32 kEntryMask = u32(ones(kGuideEntryBits));
    const u32 slice = u32(rank >> (guide_word(node) >> kGuideEntryBits));
    u32 low = guide_word(node + slice) & kEntryMask;
    u32 high = slice < mask ? guide_word(node + slice + 1) & kEntryMask : mask;
    KEYLINK_NO_UNROLL
    while (low < high) {
      const u32 middle = (low + high + 1) / 2;
      const bool reached = Count(root_count(entry(node + middle))) <= rank;
      low = reached ? middle : low;
      high = reached ? high : middle - 1;
    }
    return low;
  }

  KEYLINK_FN u64 descend_to_rank(u32 mask, u32& node, u32& rank) const {
    const u32 digit = locate<u32>(node, mask, rank);
    u32 before = 0;
    descend(digit, node, before);
    rank -= before;
    return digit;
  }
};

}  // namespace keylink::device

#endif
