#include "cucollections.hpp"

#include <algorithm>
#include <cuco/static_map.cuh>
#include <cuda/iterator>

#include "kernels.cuh"
#include "key_sets.hpp"
#include "timing.hpp"

namespace bench {
namespace {

// The default hash has 32 bits, which fill two billion slots unevenly. The default allocator takes
// from the same pool as KeyLink's.
template <class Key, int kBucket>
using Map =
    cuco::static_map<Key, Key, cuco::extent<std::size_t>, cuda::thread_scope_device,
                     cuda::std::equal_to<Key>, cuco::linear_probing<1, cuco::xxhash_64<Key>>,
                     cuco::cuda_allocator<cuco::pair<Key, Key>>, cuco::storage<kBucket>>;

template <class Key>
struct PairAt {
  const Key* keys;

  __host__ __device__ cuco::pair<Key, Key> operator()(i64 i) const { return {keys[i], Key(i)}; }
};

template <class Ref>
struct Finder {
  Ref map;

  __device__ i64 find(typename Ref::key_type key) const {
    const auto slot = map.find(key);
    return slot == map.end() ? -1 : i64{u32(slot->second)};
  }
};

template <class Ref>
Finder<Ref> finder(Ref map) {
  return {map};
}

template <int kBucket, class Key>
std::unique_ptr<Map<Key, kBucket>> build(const Buffer<Key>& keys) {
  auto map = std::make_unique<Map<Key, kBucket>>(2 * keys.size(), cuco::empty_key<Key>{~Key{0}},
                                                 cuco::empty_value<Key>{~Key{0}});
  const cuda::transform_iterator pairs(cuda::counting_iterator<i64>(0), PairAt<Key>{keys.data()});
  map->insert_async(pairs, pairs + keys.size());
  check(cudaDeviceSynchronize());
  return map;
}

template <int kBucket, class Key>
CucoFigures figures_with(const Buffer<Key>& keys, const Queries<Key>& hits,
                         const Queries<Key>& misses) {
  const auto built = time_builds([&] { return build<kBucket>(keys); });
  const auto table = finder(built.table->ref(cuco::find));
  return {built.warm_ms, find_rate("cuCollections", table, hits),
          find_rate("cuCollections", table, misses)};
}

template <int kBucket>
double product_with(const Buffer<u64>& keys, RingProduct& product) {
  const auto map = build<kBucket>(keys);
  return product_ms("cuCollections", finder(map->ref(cuco::find)), StoredStates{keys.data()},
                    product);
}

}  // namespace

template <class Key>
CucoFigures cuco_figures(u64 count) {
  const auto keys = shuffled_keys<Key>(count);
  const auto hits = shuffled_hits<Key>(count);
  const auto misses = shuffled_misses<Key>(count);
  CucoFigures best = figures_with<1>(keys, hits, misses);
  for (const auto measure : {&figures_with<2, Key>, &figures_with<4, Key>}) {
    const CucoFigures other = measure(keys, hits, misses);
    best = {std::min(best.build_ms, other.build_ms), std::max(best.hits, other.hits),
            std::max(best.misses, other.misses)};
  }
  return best;
}

double cuco_product_ms(const Buffer<u64>& keys, RingProduct& product) {
  return std::min({product_with<1>(keys, product), product_with<2>(keys, product),
                   product_with<4>(keys, product)});
}

template CucoFigures cuco_figures<u32>(u64);
template CucoFigures cuco_figures<u64>(u64);

}  // namespace bench
