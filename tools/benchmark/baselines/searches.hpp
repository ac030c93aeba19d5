// The baselines that search ascending keys. They trust that a query is present, so only hits count.
#pragma once

#include "workloads/queries.hpp"
#include "workloads/ring_product.hpp"

namespace bench {

/// A figure for a binary search over all keys, and for one that a table of the keys' top bits
/// narrows first: rates for lookups, and milliseconds for a product.
struct SearchFigures {
  double binary;
  double prefix;
};

template <class Key>
SearchFigures search_rates(const Buffer<Key>& keys, const Queries<Key>& hits);

SearchFigures search_product_ms(const Buffer<u64>& keys, RingProduct& product);

}  // namespace bench
