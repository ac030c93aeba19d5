// The trie: ordered keys with structure. Equal subtrees are stored once, and a key's position is
// the sum of the counts along its path.
//
//   key ^ base:  | 0...0 | root | wide levels | narrow levels | last | 31 - bit (5) |
//
// All nodes lie in one array, the last level first. Node n of a level begins at n times its size,
// so a child's number and the next digit, side by side, name the next entry. From bit 0:
//
//   root    | keys before it, low (32) | child (24) | keys before it, high (8) |
//   wide    | keys before it in the node (32) | child (32) |
//   narrow  | child (`child_bits`) | keys before it in the node (the rest of 32) |
//   last    | keys before it in the node (32) | bitmap of 32 keys (32) |
//
// In a long trie, which may have 2^32 keys under one entry of the root, wide entries are as the
// root's.
//
// An absent prefix leads to its level's empty node, so only the bitmap is tested.
//
// The guide, for `key_at`, has a word of half the width for each entry. A node's word 0 is a shift,
// and its word j is the digit of its key of rank j << shift.
#ifndef KEYLINK_DEVICE_TRIE_HPP
#define KEYLINK_DEVICE_TRIE_HPP

#include "descriptor.hpp"

namespace keylink::device {

constexpr u32 kLeafBits = 5;
constexpr u32 kRootChildMask = (1U << 24) - 1;

KEYLINK_FN u64 root_count(u64 entry) { return entry >> 56 << 32 | u32(entry); }

struct Trie {
  Common common;
  u128 base;  // takes away the sign, the direction and the shared prefix, and flips the low bits
  u64 guide;  // offset of the guide
  u64 wide, narrow;  // those levels' strides, 4 bits each from the low end
  u32 root;          // its first entry
  u32 root_shift, root_mask;
  u32 last_stride;
  u32 child_bits, child_mask;
  u128 last_path;  // ones for all the bits that the levels take

  /// An entry in its 8-byte form. `at` counts entries of its own width.
  KEYLINK_FN u64 entry(u32 at, bool is_narrow = false) const {
    if (!is_narrow) return load<u64>(item_address<u64>(common.address, at) + kHeaderBytes);
    const u32 packed = load<u32>(item_address<u32>(common.address, at) + kHeaderBytes);
    return u64{packed & child_mask} << 32 | packed >> child_bits;
  }
  /// Word `at + further`. A constant `further` costs no instruction.
  KEYLINK_FN u32 guide_word(u32 at, bool is_narrow, u64 further = 0) const {
    const u64 words = common.address + guide;
    return is_narrow ? load<u16>(item_address<u16>(words, at) + 2 * further)
                     : load<u32>(item_address<u32>(words, at) + 4 * further);
  }

  /// Whether counts and the digits below the root fit 32 bits, as `Short` lookups need.
  KEYLINK_FN bool is_short() const { return common.count >> 32 == 0 && root_shift <= 32; }

  /// A matrix-vector product is bound by these instructions, so a `Short` lookup skips what it can.
  /// Unless the strides are `Constant`, it also needs the three levels of a `kShallowTrie`. With
  /// `Rank` it gives the number of keys before any key that has the prefix which all keys share.
  template <bool Short = false, bool Constant = false, bool Rank = false, class Word>
  KEYLINK_FN Match find(Word key) const {
    // No digit has the bits that pick from the bitmap, but a compiler would flip them in each.
    const u32 bit = u32(low_word(key) ^ base.low) & 31;
    const Word path = key ^ to_word<Word>(Constant ? base >> kLeafBits << kLeafBits : base);
    const bool beyond = Constant && sizeof(Word) == 8 && u32(last_path.low) == ~0U
                            ? top_bits(last_path.low) < top_bits(path)
                            : to_word<Word>(last_path) < path;
    if (!Constant && beyond) return miss();
    // With constants, masking the digit costs less than that branch, and `root` joins the offset.
    const u32 first_digit = u32(low_word(path >> root_shift));
    const u64 top = Constant
                        ? load<u64>(item_address<u64>(common.address, first_digit & root_mask) +
                                    kHeaderBytes + 8 * u64{root})
                        : entry(root + first_digit);
    u32 node = root_child<Short>(top);
    u32 before = Short ? u32(top) : 0;
    u64 long_before = Short ? 0 : root_count(top);
    auto digits = below_root<Short>(path);
    each_level<Short, Constant>([&](u32 stride, Form form) {
      const u64 step = entry(shift_in(node, top_bits(digits), stride), form == kNarrow);
      digits = digits << stride;
      node = form == kLong ? root_child<false>(step) : top_bits(step);
      long_before += form == kLong ? root_count(step) : 0;
      before += form == kLong ? 0 : u32(step);
    });
    const u32 up_to_key = node << bit;
    const bool found = (Rank || int(up_to_key) < 0) && !beyond;
    // With constants there is no branch, so that the caller's test for a miss folds into this one.
    if (!Constant && !found) return miss();
    return {found, long_before + (Rank ? before + count_ones(up_to_key << 1)
                                       : before + count_ones(up_to_key) - 1)};
  }

  template <class Word, bool Short = false, bool Constant = false>
  KEYLINK_FN Word key_at(u64 position) const {
    const u32 first_digit = Short ? locate(root, root_mask, false, u32(position))
                                  : locate(root, root_mask, false, position);
    const u64 top = entry(root + first_digit);
    u32 node = root_child<Short>(top);
    u64 rank = position - root_count(top);
    Word path = to_word<Word>(u64{first_digit});
    each_level<Short, Constant>([&](u32 stride, Form form) {
      const u32 digit = form == kLong
                            ? locate(node << stride, ~(~0U << stride), false, rank)
                            : locate(node << stride, ~(~0U << stride), form == kNarrow, u32(rank));
      const u64 step = entry((node << stride) + digit, form == kNarrow);
      path = path << stride | to_word<Word>(u64{digit});
      rank = form == kLong ? rank - root_count(step) : u32(rank) - u32(step);
      node = form == kLong ? root_child<false>(step) : top_bits(step);
    });
    const u64 bit = 31 - select_bit(node, u32(rank));
    return (path << kLeafBits | to_word<Word>(bit)) ^ to_word<Word>(base);
  }

 private:
  /// Of an entry below the root. The last level's are read as wide ones.
  enum Form { kLong, kWide, kNarrow };

  template <bool Short>
  KEYLINK_FN static u32 root_child(u64 top) {
    return u32(top >> 32) & (Short ? ~0U : kRootChildMask);
  }

  /// Calls `visit(stride, form)` for each level below the root.
  template <bool Short, bool Constant, class Visit>
  KEYLINK_FN void each_level(const Visit& visit) const {
    const bool is_long = !Short && (common.layout & kLongCounts) != 0;
    if constexpr (Constant) {
      const u64 packed[] = {wide, narrow};
      KEYLINK_UNROLL
      for (u32 level = 0; level < 32; ++level) {
        const u32 stride = u32(packed[level / 16] >> level % 16 * 4) & 15;
        if (stride != 0) visit(stride, level >= 16 ? kNarrow : is_long ? kLong : kWide);
      }
    } else if constexpr (Short) {
      visit(u32(wide), kWide);
    } else {
      if (u32(wide) != 0) {
        is_long ? each_stride(wide, kLong, visit) : each_stride(wide, kWide, visit);
      }
      each_stride(narrow, kNarrow, visit);
    }
    visit(last_stride, kWide);
  }

  template <class Visit>
  KEYLINK_FN static void each_stride(u64 strides, Form form, const Visit& visit) {
    KEYLINK_NO_UNROLL
    for (; u32(strides) != 0; strides >>= 4) visit(u32(strides) & 15, form);
  }

  /// The digits below the root, at the top of a word.
  template <bool Short, class Word>
  KEYLINK_FN auto below_root(Word path) const {
    if constexpr (Short) {
      return u32(path << 32 >> root_shift);
    } else {
      return path << (8 * u32(sizeof path) - root_shift);
    }
  }

  /// The digit under which the key of `rank` lies, in the node that begins at entry `begin`.
  template <class Count>
  KEYLINK_FN u32 locate(u32 begin, u32 mask, bool is_narrow, Count rank) const {
    const u32 slice = u32(u64{rank} >> guide_word(begin, is_narrow));
    const u32 word = guide_word(begin + slice, is_narrow);
    u32 low = slice == 0 ? 0 : word;
    u32 high = slice < mask ? guide_word(begin + slice, is_narrow, 1) : mask;
    KEYLINK_NO_UNROLL
    while (low < high) {
      const u32 middle = (low + high + 1) / 2;
      const bool reached = Count(root_count(entry(begin + middle, is_narrow))) <= rank;
      low = reached ? middle : low;
      high = reached ? high : middle - 1;
    }
    return low;
  }
};

}  // namespace keylink::device

#endif
