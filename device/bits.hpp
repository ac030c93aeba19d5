// Word arithmetic that the layouts share. A `Word` is u64, or u128 for 128-bit keys.
#ifndef KEYLINK_DEVICE_BITS_HPP
#define KEYLINK_DEVICE_BITS_HPP

#include "platform.hpp"

namespace keylink::device {

KEYLINK_FN bool operator==(u128 a, u128 b) { return a.low == b.low && a.high == b.high; }
KEYLINK_FN bool operator!=(u128 a, u128 b) { return !(a == b); }
KEYLINK_FN bool operator<(u128 a, u128 b) {
  return a.high < b.high || (a.high == b.high && a.low < b.low);
}
KEYLINK_FN u128 operator^(u128 a, u128 b) { return {a.low ^ b.low, a.high ^ b.high}; }
KEYLINK_FN u128 operator|(u128 a, u128 b) { return {a.low | b.low, a.high | b.high}; }
KEYLINK_FN u128 operator+(u128 a, u128 b) {
  return {a.low + b.low, a.high + b.high + u64(a.low + b.low < a.low)};
}
KEYLINK_FN u128 operator-(u128 a, u128 b) {
  return {a.low - b.low, a.high - b.high - u64(a.low < b.low)};
}
KEYLINK_FN u128 operator>>(u128 a, u32 by) {
  const u32 part = by & 63;
  const u64 high = a.high >> part;
  return by < 64 ? u128{a.low >> part | a.high << 1 << (63 - part), high} : u128{high, 0};
}
KEYLINK_FN u128 operator<<(u128 a, u32 by) {
  const u32 part = by & 63;
  const u64 low = a.low << part;
  return by < 64 ? u128{low, a.high << part | a.low >> 1 >> (63 - part)} : u128{0, low};
}

KEYLINK_FN u64 low_word(u64 word) { return word; }
KEYLINK_FN u64 low_word(u128 word) { return word.low; }

KEYLINK_FN u32 top_bits(u32 word) { return word; }
KEYLINK_FN u32 top_bits(u64 word) { return u32(word >> 32); }
KEYLINK_FN u32 top_bits(u128 word) { return top_bits(word.high); }

/// Converts between words: zeros are added, or the high word is dropped.
template <class Word>
KEYLINK_FN Word to_word(u128 word) {
  if constexpr (sizeof(Word) == 8) {
    return word.low;
  } else {
    return word;
  }
}
template <class Word>
KEYLINK_FN Word to_word(u64 word) {
  return to_word<Word>(u128{word, 0});
}

/// A value of up to 8 bytes in the low bytes of a word of zeros, and back. `like` is any `T`.
template <class T>
KEYLINK_FN u64 to_bits(const T& value) {
  u64 bits = 0;
  copy_bytes(&bits, &value, sizeof value);
  return bits;
}
template <class T>
KEYLINK_FN T from_bits(u64 bits, T like = {}) {
  copy_bytes(&like, &bits, sizeof like);
  return like;
}

/// A word of `count` ones, for 1 to 64.
KEYLINK_FN constexpr u64 ones(u32 count) { return ~u64{0} >> (64 - count); }

/// Maps `fraction` / 2^32 onto [0, range), keeping the order.
KEYLINK_FN u32 scale(u32 fraction, u32 range) { return u32(u64{fraction} * range >> 32); }

/// Where the set bit is that has `rank` set bits below it.
KEYLINK_FN u32 select_bit(u32 bits, u32 rank) {
  u32 above = 31;
  KEYLINK_UNROLL
  for (u32 width = 16; width != 0; width /= 2) {
    const u32 fewer = above - width;
    above = count_ones(bits << 1 << fewer) <= rank ? fewer : above;
  }
  return 31 - above;
}

/// The 64 bits from bit `at` % 32 of three words, low first.
KEYLINK_FN u64 window_of(u32 low, u32 middle, u32 high, u32 at) {
  return u64{shift_out(high, middle, at)} << 32 | shift_out(middle, low, at);
}

/// 32 bytes, the unit in which a GPU reads memory, held in registers.
struct Sector {
  u64 w0, w1, w2, w3;

  /// Selects, because an array indexed at run time would live in local memory.
  KEYLINK_FN u64 word(u32 index) const {
    const u64 even = (index & 2) != 0 ? w2 : w0;
    const u64 odd = (index & 2) != 0 ? w3 : w1;
    return (index & 1) != 0 ? odd : even;
  }

  /// The 64 bits from bit `at` on. Those past the end mean nothing.
  KEYLINK_FN u64 window(u32 at) const {
    const u64 even = at < 64 ? w0 : w2;
    const u64 odd = at < 128 ? w1 : w3;
    const bool half = (at & 32) != 0;
    const u32 a = half ? top_bits(even) : u32(even);
    const u32 b = half ? u32(odd) : top_bits(even);
    const u32 c = half ? top_bits(odd) : u32(odd);
    const u32 d = half ? u32(even) : top_bits(odd);
    const bool swap = (at & 64) != 0;
    return window_of(swap ? c : a, swap ? d : b, swap ? a : c, at);
  }
};

KEYLINK_FN Sector load_sector(u64 address) {
  const auto first = load<u128>(address);
  const auto second = load<u128>(address + 16);
  return {first.low, first.high, second.low, second.high};
}

}  // namespace keylink::device

#endif
