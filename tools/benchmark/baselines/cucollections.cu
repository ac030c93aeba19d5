#include "baselines/cucollections.hpp"

#include <algorithm>

#include "baselines/cuco_map.cuh"
#include "harness/timing.hpp"
#include "key_sets/key_sets.hpp"
#include "workloads/kernels.cuh"

namespace bench {
namespace {

template <int kBucket, class Key>
std::unique_ptr<CucoMap<Key, kBucket>> build(const Buffer<Key>& keys) {
  auto map = std::make_unique<CucoMap<Key, kBucket>>(2 * keys.size(), cuco::empty_key<Key>{~Key{0}},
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
