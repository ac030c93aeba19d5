// The rates of mutable maps, in billions of items a second. A map of some capacity has twice as
// many slots. Updates start from an empty map, and clearing it is part of their time.
#pragma once

#include "workloads/histogram.hpp"
#include "workloads/queries.hpp"

namespace bench {

/// Keys to insert, each with its position as its value, and the lookups that follow.
template <class Key>
struct InsertWorkload {
  u64 capacity;
  Buffer<Key> keys;
  Queries<Key> hits, misses;
};

struct MapRates {
  double insert, hit, miss;
  u64 bytes;
};

/// One item a thread, through the view.
template <class Key>
MapRates view_map_rates(const InsertWorkload<Key>& workload);
template <class Key>
double view_count_rate(const Histogram<Key>& histogram);

/// The bulk calls, with growth off.
template <class Key>
MapRates bulk_map_rates(const InsertWorkload<Key>& workload);
template <class Key>
double bulk_count_rate(const Histogram<Key>& histogram);

// `cuco::static_map`, if `kHaveCuco`. Each figure is the best over buckets of 1, 2 and 4 slots with
// linear probing. Above load 0.5 it is the better of linear probing and double hashing with 4.

/// One item a thread, through the device ref.
template <class Key>
MapRates cuco_map_rates(const InsertWorkload<Key>& workload);
template <class Key>
double cuco_ref_count_rate(const Histogram<Key>& histogram);
/// The bulk `insert_or_apply`, which first combines equal keys in shared memory.
template <class Key>
double cuco_bulk_count_rate(const Histogram<Key>& histogram);

}  // namespace bench
