// `cuco::static_map` as the baselines use it.
#pragma once

#include <cuco/static_map.cuh>
#include <cuda/iterator>

#include "key_sets/keys.hpp"

namespace bench {

// This hashes to 64 bits, because cuCollections' default of 32 fills two billion slots unevenly.
// Its default allocator takes from the same pool as KeyLink's.
template <class Key, int kBucket, class Probing = cuco::linear_probing<1, cuco::xxhash_64<Key>>>
using CucoMap =
    cuco::static_map<Key, Key, cuco::extent<std::size_t>, cuda::thread_scope_device,
                     cuda::std::equal_to<Key>, Probing, cuco::cuda_allocator<cuco::pair<Key, Key>>,
                     cuco::storage<kBucket>>;

template <class Key>
struct PairAt {
  const Key* keys;

  __host__ __device__ cuco::pair<Key, Key> operator()(i64 i) const { return {keys[i], Key(i)}; }
};

template <class Ref>
struct CucoFinder {
  Ref map;

  __device__ i64 find(typename Ref::key_type key) const {
    const auto slot = map.find(key);
    return slot == map.end() ? -1 : i64{u32(slot->second)};
  }
};

template <class Ref>
CucoFinder<Ref> finder(Ref map) {
  return {map};
}

}  // namespace bench
