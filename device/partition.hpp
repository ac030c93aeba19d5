// Gives each key an owner among several parts, such as the ranks of a job. Saved shards depend on
// it, so it never changes. It is independent of every table's hash and of the counter's, so the
// keys of one part look random to them.
#ifndef KEYLINK_DEVICE_PARTITION_HPP
#define KEYLINK_DEVICE_PARTITION_HPP

#include "key_traits.hpp"
#include "rows.hpp"

namespace keylink {
namespace device {

/// The first bits of the fraction of pi.
constexpr u64 kOwnerSeed = 0x243f6a8885a308d3ULL;

KEYLINK_FN u32 owner_of_hash(u64 hash, u32 parts) {
  return scale(top_bits(mix(hash + kOwnerSeed)), parts);
}

/// Equal values have one owner whatever their types.
KEYLINK_FN u32 owner_of(Integer key, u32 parts) {
  const u64 upper = mix(key.bits.high + kOwnerSeed) + u64{key.negative};
  return owner_of_hash(mix(key.bits.low ^ upper), parts);
}

KEYLINK_FN u32 owner_of(const Row& row, u32 parts) {
  return owner_of_hash(row.hash(kOwnerSeed), parts);
}

}  // namespace device

/// What `partition` gives for this key, below `parts`. A row's padding must be zero.
template <class Key>
KEYLINK_FN unsigned owner_of(const Key& key, unsigned parts) {
  static_assert(device::check_key_types<Key>());
  if constexpr (device::kIsInteger<Key>) {
    return device::owner_of(device::Integer::from(key), parts);
  } else {
    return device::owner_of(device::Row{&key, sizeof key, 0}, parts);
  }
}

}  // namespace keylink

#endif
