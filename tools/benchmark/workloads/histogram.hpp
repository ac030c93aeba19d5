// The counting workload: items to count by key, with the right counts.
#pragma once

#include "harness/gpu.hpp"

namespace bench {

enum class Distribution {
  round_robin,  ///< item i has key i, modulo the range
  uniform,
  zipf,   ///< with exponent 1
  equal,  ///< every item has the first key
};

template <class Key>
struct Histogram {
  Buffer<Key> items;
  Buffer<u32> counts;  ///< one for each possible key; a map gets that many as its capacity
};

/// `count` items among the first `range` shuffled keys.
template <class Key>
Histogram<Key> make_histogram(u64 count, u64 range, Distribution distribution);

}  // namespace bench
