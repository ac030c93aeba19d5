// The baselines that search ascending keys. They trust that a query is present, so only hits count.
#pragma once

#include "workloads/queries.hpp"
#include "workloads/ring_product.hpp"

namespace bench {

/// Rates for lookups, and milliseconds for a product.
struct Searches {
  double binary;
  double prefix;
};

template <class Key>
Searches search_rates(const Buffer<Key>& keys, const Queries<Key>& hits);

Searches search_product_ms(const Buffer<u64>& keys, RingProduct& product);

}  // namespace bench
