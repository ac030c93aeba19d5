#include <algorithm>
#include <cuco/utility/reduction_functors.cuh>

#include "baselines/cuco_map.cuh"
#include "workloads/updates.cuh"

namespace bench {
namespace {

constexpr const char* kName = "cuCollections";

template <class Key, class Ref>
struct RefInserter {
  Ref map;
  __device__ void operator()(Key key, Key position) {
    map.insert(cuco::pair<Key, Key>{key, position});
  }
};

template <class Key, class Ref>
struct RefAdder {
  Ref map;
  __device__ void operator()(Key key, Key /*position*/) {
    map.insert_or_apply(cuco::pair<Key, Key>{key, 1}, Key{0}, cuco::reduce::plus{});
  }
};

template <class Key>
struct WithOne {
  __host__ __device__ cuco::pair<Key, Key> operator()(Key key) const { return {key, 1}; }
};

template <class Map, class Key>
MapRates map_rates_with(const InsertWorkload<Key>& workload) {
  Map map(2 * workload.capacity, cuco::empty_key<Key>{~Key{0}}, cuco::empty_value<Key>{~Key{0}});
  const auto ref = map.ref(cuco::insert);
  const double insert = update_rate(workload.keys.size(), [&] {
    map.clear_async();
    update_each(workload.keys, RefInserter<Key, std::remove_const_t<decltype(ref)>>{ref});
  });
  const auto table = finder(map.ref(cuco::find));
  require_filled(kName, table, workload.keys);
  return {insert, find_rate(kName, table, workload.hits), find_rate(kName, table, workload.misses),
          map.capacity() * 2 * sizeof(Key)};
}

MapRates best_of(const MapRates& one, const MapRates& other) {
  return {std::max(one.insert, other.insert), std::max(one.hit, other.hit),
          std::max(one.miss, other.miss), std::max(one.bytes, other.bytes)};
}

/// The empty value is 0, the identity of a sum, so that cuCollections can add to a new key without
/// waiting for its first value to be written.
template <int kBucket, class Key>
double count_with(const Histogram<Key>& histogram, bool in_bulk) {
  CucoMap<Key, kBucket> map(2 * histogram.counts.size(), cuco::empty_key<Key>{~Key{0}},
                            cuco::empty_value<Key>{0});
  const auto ref = map.ref(cuco::insert_or_apply);
  const cuda::transform_iterator pairs(histogram.items.data(), WithOne<Key>{});
  const double rate = update_rate(histogram.items.size(), [&] {
    map.clear_async();
    if (in_bulk) {
      map.insert_or_apply_async(pairs, pairs + histogram.items.size(), Key{0},
                                cuco::reduce::plus{});
    } else {
      update_each(histogram.items, RefAdder<Key, std::remove_const_t<decltype(ref)>>{ref});
    }
  });
  require_counts(kName, finder(map.ref(cuco::find)), histogram);
  return rate;
}

template <class Key>
double best_count(const Histogram<Key>& histogram, bool in_bulk) {
  return std::max({count_with<1>(histogram, in_bulk), count_with<2>(histogram, in_bulk),
                   count_with<4>(histogram, in_bulk)});
}

}  // namespace

template <class Key>
MapRates cuco_map_rates(const InsertWorkload<Key>& workload) {
  const MapRates four = map_rates_with<CucoMap<Key, 4>>(workload);
  if (workload.keys.size() > workload.capacity) {
    using DoubleHashing = cuco::double_hashing<1, cuco::xxhash_64<Key>>;
    return best_of(four, map_rates_with<CucoMap<Key, 4, DoubleHashing>>(workload));
  }
  return best_of(four, best_of(map_rates_with<CucoMap<Key, 1>>(workload),
                               map_rates_with<CucoMap<Key, 2>>(workload)));
}

template <class Key>
double cuco_ref_count_rate(const Histogram<Key>& histogram) {
  return best_count(histogram, false);
}

template <class Key>
double cuco_bulk_count_rate(const Histogram<Key>& histogram) {
  return best_count(histogram, true);
}

template MapRates cuco_map_rates(const InsertWorkload<u32>&);
template MapRates cuco_map_rates(const InsertWorkload<u64>&);
template double cuco_ref_count_rate(const Histogram<u32>&);
template double cuco_ref_count_rate(const Histogram<u64>&);
template double cuco_bulk_count_rate(const Histogram<u32>&);
template double cuco_bulk_count_rate(const Histogram<u64>&);

}  // namespace bench
