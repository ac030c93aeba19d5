// Key arrays, generated on the GPU.
#pragma once

#include "harness/gpu.hpp"
#include "key_sets/keys.hpp"

namespace bench {

template <class Key>
Buffer<Key> sort(Buffer<Key> keys);

/// The shuffled keys at positions [first, first + count).
template <class Key>
Buffer<Key> shuffled_keys(u64 count, u64 first = 0);

/// The first `count` shuffled keys, ascending.
template <class Key>
Buffer<Key> sorted_keys(u64 count);

/// Sorted keys that are too many to sort at once are made in slices, by this many top bits.
constexpr int kSliceBits = 4;

/// `count` ascending uniform keys whose top `kSliceBits` bits are `slice`.
Buffer<u64> sorted_slice(u64 slice, u64 count);

/// A sector's words at positions [first, first + count).
template <class Key>
Buffer<Key> sector_keys(Sector sector, u64 first, u64 count);

/// The states with half their spins up that represent their orbits under `symmetry`, by being the
/// least. Throws unless there are `count`, the known size of that basis.
Buffer<u64> representatives(Symmetry symmetry, u64 count);

}  // namespace bench
