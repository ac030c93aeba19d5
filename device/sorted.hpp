// The sorted layout: ordered keys with no structure. The high bits of a key's distance from the
// first key pick a 32-byte bucket, which holds the low bits (the suffixes) of its keys, in order:
//
//   | first position | count    | suffixes ...                                   |
//   | first position | all ones | spill begin | spill end | the first `kept` ... |   if too many
//
// The other suffixes of a crowded bucket are packed in the spill array. The guide names the bucket
// of every 64th position, and then the last bucket, for `key_at`.
#ifndef KEYLINK_DEVICE_SORTED_HPP
#define KEYLINK_DEVICE_SORTED_HPP

#include "descriptor.hpp"

namespace keylink::device {

[[maybe_unused]] constexpr u64 kSortedGuideStep = 64;

/// A bit string in memory, to be read as a `Sector` is. One spare word follows it.
struct PackedBits {
  u64 address;
  KEYLINK_FN u64 word(u64 index) const { return load<u64>(address + index * 8); }
};

/// The `width` bits, at least one, that begin at bit `at`.
template <class Word, class Bits, class Offset>
KEYLINK_FN Word read_field(const Bits& bits, Offset at, u32 width) {
  if constexpr (sizeof(Word) == 16) {
    if (width <= 64) return {read_field<u64>(bits, at, width), 0};
    return {read_field<u64>(bits, at, 64), read_field<u64>(bits, at + 64, width - 64)};
  } else {
    const u32 skip = u32(at) % 64;
    return (bits.word(at / 64) >> skip | bits.word(at / 64 + 1) << 1 << (63 - skip)) & ones(width);
  }
}

struct Sorted {
  Common common;
  u128 flip;   // makes the keys ascend as unsigned words
  u128 least;  // the first key, flipped
  u64 buckets;
  u64 spill;  // offsets of the two arrays
  u64 guide;
  u32 suffix_bits, position_bits, count_bits, kept;

  struct Bucket {
    Sector bits;
    u64 first;
    u32 count;  // of the suffixes in `bits`
    u32 start;  // the bit at which they begin
    bool crowded;
  };

  KEYLINK_FN u64 bucket_address(u64 index) const {
    return common.address + kHeaderBytes + index * 32;
  }
  KEYLINK_FN u32 head_bits() const { return position_bits + count_bits; }
  KEYLINK_FN PackedBits spilled() const { return {common.address + spill}; }

  KEYLINK_FN Bucket bucket(u64 index) const {
    const Sector bits = load_sector(bucket_address(index));
    const u32 count = u32(bits.w0 >> position_bits & ones(count_bits));
    const bool crowded = count == u32(ones(count_bits));
    return {bits, bits.w0 & ones(position_bits), crowded ? kept : count,
            head_bits() + (crowded ? 2 * position_bits : 0), crowded};
  }
  KEYLINK_FN u64 spill_begin(const Bucket& crowded) const {
    return read_field<u64>(crowded.bits, head_bits(), position_bits);
  }
  KEYLINK_FN u64 spill_end(const Bucket& crowded) const {
    return read_field<u64>(crowded.bits, head_bits() + position_bits, position_bits);
  }

  template <class Word>
  KEYLINK_FN Match find(Word key) const {
    const Word distance = (key ^ to_word<Word>(flip)) - to_word<Word>(least);
    const Word index = distance >> suffix_bits;
    if (!(index < to_word<Word>(buckets))) return miss();
    const Word suffix = distance - (index << suffix_bits);
    const Bucket home = bucket(low_word(index));
    const Match inside = search(home.bits, home.start, home.count, suffix);
    if (inside.found || !home.crowded) return {inside.found, home.first + inside.payload};
    const u64 begin = spill_begin(home);
    const u64 first = home.first + kept;
    const Match outside = search(spilled(), begin * suffix_bits, spill_end(home) - begin, suffix);
    return {outside.found, first + outside.payload};
  }

  template <class Word>
  KEYLINK_FN Word key_at(u64 position) const {
    const u64 hint = common.address + guide + position / kSortedGuideStep * 8;
    u64 low = load<u64>(hint);
    u64 high = load<u64>(hint + 8);
    KEYLINK_NO_UNROLL
    while (low < high) {
      const u64 middle = (low + high + 1) / 2;
      const bool reached = (load<u64>(bucket_address(middle)) & ones(position_bits)) <= position;
      low = reached ? middle : low;
      high = reached ? high : middle - 1;
    }
    const Bucket home = bucket(low);
    const u64 rank = position - home.first;
    const Word suffix =
        rank < home.count
            ? read_field<Word>(home.bits, home.start + u32(rank) * suffix_bits, suffix_bits)
            : read_field<Word>(spilled(), (spill_begin(home) + rank - kept) * suffix_bits,
                               suffix_bits);
    return ((to_word<Word>(low) << suffix_bits | suffix) + to_word<Word>(least)) ^
           to_word<Word>(flip);
  }

 private:
  /// The rank of `suffix` among the `count` that begin at bit `start`.
  template <class Word, class Bits, class Offset>
  KEYLINK_FN Match search(const Bits& bits, Offset start, Offset count, Word suffix) const {
    Offset low = 0;
    KEYLINK_NO_UNROLL
    for (Offset high = count; low < high;) {
      const Offset middle = (low + high) / 2;
      const Word there = read_field<Word>(bits, start + middle * suffix_bits, suffix_bits);
      if (there == suffix) return {true, middle};
      low = there < suffix ? middle + 1 : low;
      high = there < suffix ? high : middle;
    }
    return miss();
  }
};

}  // namespace keylink::device

#endif
