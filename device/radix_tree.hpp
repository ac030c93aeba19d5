// The radix tree: ordered keys of any distribution. It has the entries of radix.hpp, but branches
// only until the keys fit a leaf of one sector. The entries are few enough to stay in cache, so a
// lookup reads one sector of memory.
//
// A child takes a range of digits, and the bitmap marks where each child after the first begins.
// The children of an entry are all leaves or all entries. So where one digit has too many keys for
// a leaf, each run of digits beside it gets an entry that reads the same digit again. That keeps
// the leaves in the order of their keys. An entry's upper half is:
//
//   | first child (30) | reads its parent's digit (1) | the children are entries (1) |
//
// Keys made of two fields, such as `row << 32 | column`, share a run of bits in their middle. The
// digits skip the longest such run, which would cost every lookup levels that never branch.
//
// The entries confirm nothing, since a leaf holds its keys whole:
//
//   | first key's path | its position (32) | the other keys' distances from it, and then zeros |
//
// The first 32-bit word of the distances tells their width. With its top bit set they have 16 bits
// each, and are below 2^15. If it is 0, they have 64 bits each and follow it. Otherwise they have
// 32 bits each.
#ifndef KEYLINK_DEVICE_RADIX_TREE_HPP
#define KEYLINK_DEVICE_RADIX_TREE_HPP

#include "radix.hpp"

namespace keylink::device {

constexpr u32 kHasEntries = 1U << 31;
constexpr u32 kSameDigit = 1U << 30;
constexpr u32 kFirstChildMask = kSameDigit - 1;
constexpr u32 kHalfWidth = 1U << 31;

template <class Word>
struct RadixLeaf {
  /// The 32-bit words of distances: 5, or 3 beside a 128-bit key.
  static constexpr u32 kWords = 7 - sizeof(Word) / 4;
  static constexpr u32 kAbsent = ~0U;

  Word first;
  u32 position;
  u32 words[kWords];

  KEYLINK_FN u32 width() const { return words[0] == 0 ? 64 : words[0] >= kHalfWidth ? 16 : 32; }

  /// The rank of the slot that has `distance`, or `kAbsent`. A product is bound by these
  /// instructions, so the narrow slots are compared where they lie, in 32 bits.
  KEYLINK_FN u32 rank_at(u64 distance) const {
    u32 rank = kAbsent;
    if (width() == 16) {
      const u32 twice = u32(distance) * 0x10001;
      KEYLINK_UNROLL
      for (u32 i = 0; i < kWords; ++i) {
        const u32 difference = words[i] ^ twice;
        rank = (difference & 0xffff) == 0 ? 2 * i + 1 : rank;
        rank = (difference & (i == 0 ? 0x7fff0000 : 0xffff0000)) == 0 ? 2 * i + 2 : rank;
      }
      return distance >> 15 == 0 ? rank : kAbsent;
    }
    if (width() == 32) {
      KEYLINK_UNROLL
      for (u32 i = 0; i < kWords; ++i) rank = words[i] == u32(distance) ? i + 1 : rank;
      return top_bits(distance) == 0 ? rank : kAbsent;
    }
    each_slot([&](u32 slot, u64 there) { rank = there == distance ? slot : rank; });
    return rank;
  }

  /// Calls `visit(rank, distance)` for each slot, used or not, with the first key as rank 0.
  template <class Visit>
  KEYLINK_FN void each_slot(const Visit& visit) const {
    if (width() == 64) {
      KEYLINK_UNROLL
      for (u32 i = 1; i < kWords; i += 2) visit(i / 2 + 1, u64{words[i + 1]} << 32 | words[i]);
    } else if (width() == 16) {
      KEYLINK_UNROLL
      for (u32 i = 0; i < kWords; ++i) {
        visit(2 * i + 1, words[i] & 0xffff);
        visit(2 * i + 2, (i == 0 ? words[i] - kHalfWidth : words[i]) >> 16);
      }
    } else {
      KEYLINK_UNROLL
      for (u32 i = 0; i < kWords; ++i) visit(i + 1, words[i]);
    }
  }
};

struct RadixTree : Radix {
  template <class Word>
  KEYLINK_FN RadixLeaf<Word> leaf(u32 index) const {
    const Sector sector = load_sector(item_address<Sector>(common.address + leaves, index));
    RadixLeaf<Word> read;
    copy_bytes(&read, &sector, sizeof read);
    return read;
  }

  template <class Word>
  KEYLINK_FN Match find(Word key) const {
    const Word path = path_of(key);
    const Word digits = digits_of(path);
    if (!(digits >> root_shift < to_word<Word>(u64{roots}))) return miss();
    u32 at = u32(low_word(digits >> root_shift));
    u32 shift = root_shift;
    u32 link = 0;
    KEYLINK_NO_UNROLL
    do {
      const u64 step = entry(at);
      link = top_bits(step);
      if ((link & kSameDigit) == 0) shift -= kDigitBits;
      at = (link & kFirstChildMask) +
           count_ones(up_to_digit(step, digits, shift % (8 * sizeof(Word))));
    } while (link >= kHasEntries);

    const RadixLeaf<Word> home = leaf<Word>(at);
    const Word distance = path - home.first;
    const u64 wanted = low_word(distance);
    // Unused slots are 0 too, so the first key has a test of its own.
    const u32 rank = wanted == 0 ? 0 : home.rank_at(wanted);
    const bool near = distance == to_word<Word>(wanted);
    return {rank != home.kAbsent && near, home.position + rank};
  }

  /// The number of keys before `key`. The entries skip digits that an absent key may differ in, so
  /// this searches the leaves.
  template <class Word>
  KEYLINK_FN u64 rank_of(Word key) const {
    if (precedes_root(key)) return 0;
    const Word path = path_of(key);
    u32 low = 0;
    KEYLINK_NO_UNROLL
    for (u32 high = leaf_count - 1; low < high;) {
      const u32 middle = high - (high - low) / 2;
      const bool before = load<Word>(item_address<Sector>(common.address + leaves, middle)) < path;
      low = before ? middle : low;
      high = before ? high : middle - 1;
    }
    const RadixLeaf<Word> home = leaf<Word>(low);
    if (!(home.first < path)) return 0;
    u32 rank = 1;
    home.each_slot([&](u32 /*slot*/, u64 there) {
      rank += u32(there != 0 && to_word<Word>(there) < path - home.first);
    });
    return home.position + rank;
  }

  template <class Word>
  KEYLINK_FN Word key_at(u64 position) const {
    const u64 positions = common.address + leaves + sizeof(Word);
    const RadixLeaf<Word> home = leaf<Word>(parent_of(u32(position), 0, 0, [&](u32 at) {
      return load<u32>(item_address<Sector>(positions, at));
    }));
    const u32 rank = u32(position) - home.position;
    u64 distance = 0;
    home.each_slot([&](u32 slot, u64 there) { distance = slot == rank ? there : distance; });
    return key_of(home.first + to_word<Word>(distance));
  }
};

}  // namespace keylink::device

#endif
