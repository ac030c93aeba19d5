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
  KEYLINK_FN u64 window(u64 at) const {
    const u64 from = address + at / 32 * 4;
    return window_of(load<u32>(from), load<u32>(from + 4), load<u32>(from + 8), u32(at));
  }
};

/// The `width` bits, at least one, that begin at bit `at`.
template <class Word, class Bits, class Offset>
KEYLINK_FN Word read_field(const Bits& bits, Offset at, u32 width) {
  if constexpr (sizeof(Word) == 16) {
    if (width <= 64) return {read_field<u64>(bits, at, width), 0};
    return {read_field<u64>(bits, at, 64), read_field<u64>(bits, at + 64, width - 64)};
  } else {
    return bits.window(at) & ones(width);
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

  template <class Bits>
  struct Bucket {
    Bits bits;
    u32 count;  // of the suffixes in `bits`
    u32 start;  // the bit at which they begin
    bool crowded;
  };

  KEYLINK_FN u64 bucket_address(u64 index) const {
    return common.address + kHeaderBytes + index * 32;
  }
  KEYLINK_FN u32 head_bits() const { return position_bits + count_bits; }
  KEYLINK_FN u32 kept_start() const { return head_bits() + 2 * position_bits; }
  KEYLINK_FN PackedBits spilled() const { return {common.address + spill}; }

  /// Holds the bucket in registers, except beside 128-bit keys, where that would take too many.
  template <class Word = u64>
  KEYLINK_FN auto bucket(u64 index) const {
    if constexpr (sizeof(Word) == 8) {
      return decode(load_sector(bucket_address(index)));
    } else {
      return decode(PackedBits{bucket_address(index)});
    }
  }
  /// Read when it is needed: holding it through a search would take a kernel over 32 registers.
  template <class Bits>
  KEYLINK_FN u64 first_position(const Bucket<Bits>& home) const {
    return home.bits.word(0) & ones(position_bits);
  }
  template <class Bits>
  KEYLINK_FN u64 spill_begin(const Bucket<Bits>& crowded) const {
    return read_field<u64>(crowded.bits, head_bits(), position_bits);
  }
  template <class Bits>
  KEYLINK_FN u64 spill_end(const Bucket<Bits>& crowded) const {
    return read_field<u64>(crowded.bits, head_bits() + position_bits, position_bits);
  }

  template <class Word>
  KEYLINK_FN Match find(Word key) const {
    const Word distance = (key ^ to_word<Word>(flip)) - to_word<Word>(least);
    const Word index = distance >> suffix_bits;
    if (!(index < to_word<Word>(buckets))) return miss();
    const Word suffix = distance - (index << suffix_bits);
    const auto home = bucket<Word>(low_word(index));
    u32 rank = 0;
    const bool found = search(home.bits, home.start, rank, home.count, suffix);
    const u64 first = first_position(home);
    if (found || !home.crowded || rank < kept) return {found, first + rank};
    const u64 begin = spill_begin(home);
    u64 slot = begin;
    const bool in_spill = search(spilled(), u64{0}, slot, spill_end(home), suffix);
    return {in_spill, first + kept - begin + slot};
  }

  /// The number of keys before `key`.
  template <class Word>
  KEYLINK_FN u64 rank_of(Word key) const {
    if ((key ^ to_word<Word>(flip)) < to_word<Word>(least)) return 0;
    const Word distance = (key ^ to_word<Word>(flip)) - to_word<Word>(least);
    const Word index = distance >> suffix_bits;
    if (!(index < to_word<Word>(buckets))) return common.count;
    const Word suffix = distance - (index << suffix_bits);
    const auto home = bucket<Word>(low_word(index));
    u32 rank = 0;
    if (home.count != 0) search(home.bits, home.start, rank, home.count, suffix);
    if (!home.crowded || rank < kept) return first_position(home) + rank;
    u64 slot = spill_begin(home);
    search(spilled(), u64{0}, slot, spill_end(home), suffix);
    return first_position(home) + kept + slot - spill_begin(home);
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
    const auto home = bucket<Word>(low);
    const u64 rank = position - first_position(home);
    const Word suffix =
        rank < home.count
            ? read_field<Word>(home.bits, home.start + u32(rank) * suffix_bits, suffix_bits)
            : read_field<Word>(spilled(), (spill_begin(home) + rank - kept) * suffix_bits,
                               suffix_bits);
    return ((to_word<Word>(low) << suffix_bits | suffix) + to_word<Word>(least)) ^
           to_word<Word>(flip);
  }

 private:
  template <class Bits>
  KEYLINK_FN Bucket<Bits> decode(const Bits& bits) const {
    const u32 count = u32(bits.word(0) >> position_bits & ones(count_bits));
    const bool crowded = count == u32(ones(count_bits));
    return {bits, crowded ? kept : count, crowded ? kept_start() : head_bits(), crowded};
  }

  /// Looks among fields [low, high) of those that begin at bit `start`, and leaves `low` at the
  /// first that is not less. It reads one even if there are none, or the compiler would put off the
  /// load of a sector's second half until the first has arrived.
  template <class Word, class Bits, class Offset>
  KEYLINK_FN bool search(const Bits& bits, Offset start, Offset& low, Offset high,
                         Word suffix) const {
    KEYLINK_NO_UNROLL
    do {
      const Offset middle = (low + high) / 2;
      const Word there = read_field<Word>(bits, start + middle * suffix_bits, suffix_bits);
      if (there == suffix) {
        low = middle;
        return low < high;
      }
      low = there < suffix ? middle + 1 : low;
      high = there < suffix ? high : middle;
    } while (low < high);
    return false;
  }
};

}  // namespace keylink::device

#endif
