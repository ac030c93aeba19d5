// What the two layouts for clustered keys share. Each reads a key's distance from `least` in digits
// of 5 bits, under a root that is indexed directly:
//
//   | root index | digit at level `levels` - 1 | ... | digit at level 0 |
//
// An entry has 8 bytes, | bitmap of digits (32) | first child (32) |. Its children lie side by
// side, so counting the bitmap's ones up to a digit finds that digit's child. All entries are in
// one array, a level at a time from the root down, and each level is in the order of its keys.
//
// A guide serves `key_at`. It names the parent of every 64th child, and then that of the last.
#ifndef KEYLINK_DEVICE_RADIX_HPP
#define KEYLINK_DEVICE_RADIX_HPP

#include "descriptor.hpp"

namespace keylink::device {

constexpr u32 kDigitBits = 5;
constexpr u32 kRadixGuideStep = 64;

/// The words of a guide over this many children.
KEYLINK_FN constexpr u64 radix_guide_words(u64 children) {
  return (children + kRadixGuideStep - 1) / kRadixGuideStep + 1;
}

struct Radix {
  Common common;
  u128 flip;   // makes the keys ascend as unsigned words
  u128 least;  // at most the first key, flipped, and with no ones below the root
  u64 guide;   // offsets of the two arrays
  u64 leaves;  // only a radix tree has them
  u32 root_shift;
  u32 roots;    // the root's entries
  u32 entries;  // in all
  u32 leaf_count;
  u32 gap_at, gap_bits;  // a run of bits that all keys share, which a radix tree's digits skip

  KEYLINK_FN u32 levels() const { return root_shift / kDigitBits; }
  KEYLINK_FN u64 entry(u32 at) const {
    return load<u64>(item_address<u64>(common.address, at) + kHeaderBytes);
  }

  template <class Word>
  KEYLINK_FN Word path_of(Word key) const {
    return (key ^ to_word<Word>(flip)) - to_word<Word>(least);
  }
  template <class Word>
  KEYLINK_FN bool precedes_root(Word key) const {
    return (key ^ to_word<Word>(flip)) < to_word<Word>(least);
  }
  template <class Word>
  KEYLINK_FN Word key_of(Word path) const {
    return (path + to_word<Word>(least)) ^ to_word<Word>(flip);
  }

  /// A path without the gap's bits.
  template <class Word>
  KEYLINK_FN Word digits_of(Word path) const {
    const Word above = path >> gap_bits;
    return path ^ (above ^ path) >> gap_at << gap_at;
  }

  /// An entry's bitmap without the digits above the path's, whose own bit is then the top one.
  template <class Word>
  KEYLINK_FN static u32 up_to_digit(u64 entry, Word path, u32 shift) {
    return u32(entry) << (~u32(low_word(path >> shift)) & 31);
  }

  /// The parent of `child`, by the guide that begins at word `first_word`. `first_child(i)` gives
  /// the first child of parent i, and `base` is the first child of all.
  template <class FirstChild>
  KEYLINK_FN u32 parent_of(u32 child, u32 base, u64 first_word,
                           const FirstChild& first_child) const {
    const u64 hint = common.address + guide + 4 * (first_word + (child - base) / kRadixGuideStep);
    u32 low = load<u32>(hint);
    u32 high = load<u32>(hint + 4);
    KEYLINK_NO_UNROLL
    while (low < high) {
      const u32 middle = high - (high - low) / 2;
      const bool reached = first_child(middle) <= child;
      low = reached ? middle : low;
      high = reached ? high : middle - 1;
    }
    return low;
  }
};

}  // namespace keylink::device

#endif
