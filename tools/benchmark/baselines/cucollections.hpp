// The baseline `cuco::static_map`, at load 0.5, with one thread a query and linear probing.
// Each figure is the best over buckets of 1, 2 and 4 slots.
#pragma once

#include "workloads/queries.hpp"
#include "workloads/ring_product.hpp"

namespace bench {

/// Whether cuCollections' headers were given. If not, the functions below are not defined.
constexpr bool kHaveCuco = KEYLINK_HAVE_CUCO;

struct CucoFigures {
  double build_ms;
  double hits;
  double misses;
};

/// For the map from the first `count` shuffled keys to their positions.
template <class Key>
CucoFigures cuco_figures(u64 count);

double cuco_product_ms(const Buffer<u64>& keys, RingProduct& product);

}  // namespace bench
