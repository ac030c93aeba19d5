// The hashes. They are part of the file format, so they never change.
#ifndef KEYLINK_DEVICE_HASH_HPP
#define KEYLINK_DEVICE_HASH_HPP

#include "platform.hpp"

namespace keylink::device {

/// A bijection on 64 bits, with the constants of David Stafford's mixer 13.
KEYLINK_FN constexpr u64 mix(u64 bits) {
  bits ^= bits >> 30;
  bits *= 0xbf58476d1ce4e5b9ULL;
  bits ^= bits >> 27;
  bits *= 0x94d049bb133111ebULL;
  return bits ^ bits >> 31;
}

KEYLINK_FN constexpr u64 hash64(u64 key, u64 seed) { return mix(key ^ seed); }

/// A bijection on 32 bits, with the constants of Chris Wellons's lowbias32. It fills both halves of
/// the result, since a table takes the bucket from the high one and the remainder from the low one.
KEYLINK_FN constexpr u64 hash32(u32 key, u64 seed) {
  u32 bits = key ^ u32(seed);
  bits ^= bits >> 16;
  bits *= 0x7feb352dU;
  bits ^= bits >> 15;
  bits *= 0x846ca68bU;
  bits ^= bits >> 16;
  return u64{bits} << 32 | bits;
}

/// A bijection on 1 to 64 `bits`, with the steps of `mix`. The high half of the result has its top
/// bits, for the bucket, and the low half its low bits, for the remainder.
KEYLINK_FN constexpr u64 hash_bits(u64 key, u32 bits, u64 seed) {
  const u64 mask = ~u64{0} >> (64 - bits);
  const u32 half = (bits + 1) / 2;
  u64 word = (key ^ seed) & mask;
  word = (word ^ word >> half) * 0xbf58476d1ce4e5b9ULL & mask;
  word = (word ^ word >> half) * 0x94d049bb133111ebULL & mask;
  word ^= word >> half;
  return word << (64 - bits) >> 32 << 32 | u32(word);
}

}  // namespace keylink::device

#endif
