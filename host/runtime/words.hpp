// The word types of device/, and the host's arithmetic on sizes.
#pragma once

#include <cstdint>

#include <keylink/device/bits.hpp>

namespace keylink::host {

using device::i64;
using device::u128;
using device::u32;
using device::u64;
using device::u8;

/// Positions and counts have 40 bits in the ordered layouts.
constexpr u64 kMaxKeys = (u64{1} << 40) - 1;
constexpr u64 kNone = ~u64{0};

template <class Word>
constexpr u32 kWordBits = 8 * sizeof(Word);

KEYLINK_FN u32 bit_width(u64 word) { return word == 0 ? 0 : 64 - device::leading_zeros(word); }
KEYLINK_FN u32 bit_width(u128 word) {
  return word.high != 0 ? 64 + bit_width(word.high) : bit_width(word.low);
}

KEYLINK_FN constexpr u64 divide_up(u64 value, u64 unit) { return (value + unit - 1) / unit; }
constexpr u64 round_up(u64 value, u64 unit) { return divide_up(value, unit) * unit; }

/// Writes four words to an aligned sector, in two stores.
KEYLINK_FN void store_sector(u64* to, const u64* words) {
  struct alignas(16) Half {
    u64 low, high;
  };
  reinterpret_cast<Half*>(to)[0] = {words[0], words[1]};
  reinterpret_cast<Half*>(to)[1] = {words[2], words[3]};
}

/// The first index in [low, high) at which `reached` holds, or `high`. It holds from there on.
template <class Predicate>
KEYLINK_FN u64 first_where(u64 low, u64 high, const Predicate& reached) {
  while (low < high) {
    const u64 middle = (low + high) / 2;
    if (reached(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace keylink::host
