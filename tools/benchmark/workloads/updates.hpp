// The rates of mutable maps, in billions of items a second. A map of some capacity has twice as
// many slots. Updates start from an empty map, and clearing it is part of their time.
#pragma once

#include "workloads/queries.hpp"
#include "workloads/tallies.hpp"

namespace bench {

/// The first shuffled keys, to be mapped to their positions, and lookups among them.
template <class Key>
struct Filling {
  u64 capacity;
  Buffer<Key> keys;
  Queries<Key> hits, misses;
};

struct FillRates {
  double insert, hit, miss;
  u64 bytes;
};

/// One item a thread, through the view.
template <class Key>
FillRates view_fill_rates(const Filling<Key>& filling);
template <class Key>
double view_count_rate(const Tally<Key>& tally);

/// The bulk calls, with growth off.
template <class Key>
FillRates bulk_fill_rates(const Filling<Key>& filling);
template <class Key>
double bulk_count_rate(const Tally<Key>& tally);

// `cuco::static_map`, if `kHaveCuco`. Each figure is the best over buckets of 1, 2 and 4 slots with
// linear probing. Above load 0.5 it is the better of linear probing and double hashing with 4.

/// One item a thread, through the device ref.
template <class Key>
FillRates cuco_fill_rates(const Filling<Key>& filling);
template <class Key>
double cuco_ref_count_rate(const Tally<Key>& tally);
/// The bulk `insert_or_apply`, which first combines equal keys in shared memory.
template <class Key>
double cuco_bulk_count_rate(const Tally<Key>& tally);

}  // namespace bench
