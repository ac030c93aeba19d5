#include "baselines/searches.hpp"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include "workloads/kernels.cuh"

namespace bench {
namespace {

template <class Key>
struct BinarySearch {
  const Key* keys;
  u64 count;

  __device__ i64 find(Key key) const {
    return thrust::lower_bound(thrust::seq, keys, keys + count, key) - keys;
  }
};

template <class Key>
struct PrefixSearch {
  const Key* keys;
  const u32* starts;
  int shift;

  __device__ i64 find(Key key) const {
    u32 low = __ldg(starts + (key >> shift));
    u32 high = __ldg(starts + (key >> shift) + 1);
    while (low < high) {
      const u32 middle = (low + high) / 2;
      if (__ldg(keys + middle) < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

/// Where each prefix starts, with 8 to 16 keys a prefix on average.
template <class Key>
struct PrefixTable {
  Buffer<u32> starts;
  PrefixSearch<Key> search;
};

template <class Key>
PrefixTable<Key> prefix_table(const Buffer<Key>& keys) {
  const int key_bits = 64 - __builtin_clzll(keys.read(keys.size() - 1));
  const int prefix_bits = 63 - __builtin_clzll(keys.size() / 8);
  const int shift = key_bits - prefix_bits;
  const u64 prefixes = u64{1} << prefix_bits;
  Buffer<u32> table(prefixes + 1);
  u32* starts = table.data();
  const BinarySearch<Key> binary{keys.data(), keys.size()};
  for_each(prefixes + 1, [=] __device__(u64 prefix) {
    starts[prefix] =
        prefix == prefixes ? u32(binary.count) : u32(binary.find(Key(prefix << shift)));
  });
  return {std::move(table), {keys.data(), starts, shift}};
}

}  // namespace

template <class Key>
SearchFigures search_rates(const Buffer<Key>& keys, const Queries<Key>& hits) {
  const auto prefixes = prefix_table(keys);
  return {find_rate("binary search", BinarySearch<Key>{keys.data(), keys.size()}, hits),
          find_rate("prefix search", prefixes.search, hits)};
}

SearchFigures search_product_ms(const Buffer<u64>& keys, RingProduct& product) {
  const auto prefixes = prefix_table(keys);
  const StoredStates states{keys.data()};
  return {product_ms("binary search", BinarySearch<u64>{keys.data(), keys.size()}, states, product),
          product_ms("prefix search", prefixes.search, states, product)};
}

template SearchFigures search_rates(const Buffer<u32>&, const Queries<u32>&);
template SearchFigures search_rates(const Buffer<u64>&, const Queries<u64>&);

}  // namespace bench
