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
FillRates fill_with(const Filling<Key>& filling) {
  Map map(2 * filling.capacity, cuco::empty_key<Key>{~Key{0}}, cuco::empty_value<Key>{~Key{0}});
  const auto ref = map.ref(cuco::insert);
  const double insert = update_rate(filling.keys.size(), [&] {
    map.clear_async();
    update_each(filling.keys, RefInserter<Key, std::remove_const_t<decltype(ref)>>{ref});
  });
  const auto table = finder(map.ref(cuco::find));
  require_filled(kName, table, filling.keys);
  return {insert, find_rate(kName, table, filling.hits), find_rate(kName, table, filling.misses),
          map.capacity() * 2 * sizeof(Key)};
}

FillRates best_of(const FillRates& one, const FillRates& other) {
  return {std::max(one.insert, other.insert), std::max(one.hit, other.hit),
          std::max(one.miss, other.miss), std::max(one.bytes, other.bytes)};
}

/// An empty value of 0, the sum's identity, spares it the wait for a new key's value.
template <int kBucket, class Key>
double count_with(const Tally<Key>& tally, bool in_bulk) {
  CucoMap<Key, kBucket> map(2 * tally.counts.size(), cuco::empty_key<Key>{~Key{0}},
                            cuco::empty_value<Key>{0});
  const auto ref = map.ref(cuco::insert_or_apply);
  const cuda::transform_iterator pairs(tally.items.data(), WithOne<Key>{});
  const double rate = update_rate(tally.items.size(), [&] {
    map.clear_async();
    if (in_bulk) {
      map.insert_or_apply_async(pairs, pairs + tally.items.size(), Key{0}, cuco::reduce::plus{});
    } else {
      update_each(tally.items, RefAdder<Key, std::remove_const_t<decltype(ref)>>{ref});
    }
  });
  require_counts(kName, finder(map.ref(cuco::find)), tally);
  return rate;
}

template <class Key>
double best_count(const Tally<Key>& tally, bool in_bulk) {
  return std::max({count_with<1>(tally, in_bulk), count_with<2>(tally, in_bulk),
                   count_with<4>(tally, in_bulk)});
}

}  // namespace

template <class Key>
FillRates cuco_fill_rates(const Filling<Key>& filling) {
  const FillRates four = fill_with<CucoMap<Key, 4>>(filling);
  if (filling.keys.size() > filling.capacity) {
    using DoubleHashing = cuco::double_hashing<1, cuco::xxhash_64<Key>>;
    return best_of(four, fill_with<CucoMap<Key, 4, DoubleHashing>>(filling));
  }
  return best_of(four,
                 best_of(fill_with<CucoMap<Key, 1>>(filling), fill_with<CucoMap<Key, 2>>(filling)));
}

template <class Key>
double cuco_ref_count_rate(const Tally<Key>& tally) {
  return best_count(tally, false);
}

template <class Key>
double cuco_bulk_count_rate(const Tally<Key>& tally) {
  return best_count(tally, true);
}

template FillRates cuco_fill_rates(const Filling<u32>&);
template FillRates cuco_fill_rates(const Filling<u64>&);
template double cuco_ref_count_rate(const Tally<u32>&);
template double cuco_ref_count_rate(const Tally<u64>&);
template double cuco_bulk_count_rate(const Tally<u32>&);
template double cuco_bulk_count_rate(const Tally<u64>&);

}  // namespace bench
