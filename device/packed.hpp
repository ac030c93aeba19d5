// Integers in no order, stored by their distance from the least key, so that a table's size follows
// the keys' range and not their type. The distances have `key_bits` bits.
//
// The packed layout is that of hashed.hpp, under a hash of just those bits. The dense layout is an
// array with the 32-bit position of each distance, and all ones where there is no key.
#ifndef KEYLINK_DEVICE_PACKED_HPP
#define KEYLINK_DEVICE_PACKED_HPP

#include "hashed.hpp"

namespace keylink::device {

constexpr u32 kNoPosition = ~0U;

KEYLINK_FN constexpr u32 distance_bytes(u32 key_bits) { return key_bits <= 32 ? 4 : 8; }

struct Packed {
  Hashed table;  // a dense table has only `common`, and the length of its array in `buckets`
  u128 least;
  u64 distances;  // offset of the keys' distances by position, under `kStoredDistances`
  u32 key_bits;
  u32 unused;

  KEYLINK_FN bool spans(u64 distance) const { return distance <= ones(key_bits); }
  KEYLINK_FN u64 hash(u64 distance) const { return hash_bits(distance, key_bits, table.seed); }

  KEYLINK_FN Match find_dense(u64 distance) const {
    if (distance >= table.buckets) return miss();
    const u32 position =
        load<u32>(item_address<u32>(table.common.address, u32(distance)) + kHeaderBytes);
    return {position != kNoPosition, position};
  }

  /// Traps if the table did not keep its keys.
  template <class Word>
  KEYLINK_FN Word key_at(u64 position) const {
    if (!table.common.has(kStoredDistances)) trap();
    const u64 array = table.common.address + distances;
    const u64 distance = distance_bytes(key_bits) == 4 ? load<u32>(array + 4 * position)
                                                       : load<u64>(array + 8 * position);
    return to_word<Word>(least) + to_word<Word>(distance);
  }
};

}  // namespace keylink::device

#endif
