// Items to count by key, with the right counts.
#pragma once

#include "harness/gpu.hpp"

namespace bench {

enum class Spread {
  in_turn,  ///< item i has key i, modulo the range
  uniform,
  zipf,   ///< with exponent 1
  equal,  ///< every item has the first key
};

template <class Key>
struct Tally {
  Buffer<Key> items;
  Buffer<u32> counts;  ///< of the shuffled key at each position; their number is the capacity
};

/// `count` items among the first `range` shuffled keys.
template <class Key>
Tally<Key> make_tally(u64 count, u64 range, Spread spread);

}  // namespace bench
