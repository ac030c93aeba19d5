// The workload of the multimaps, which has as many matches as pairs.
#pragma once

#include "harness/gpu.hpp"

namespace bench {

/// Pair i has the value i, and the shuffled key at position i modulo the number of distinct keys.
struct Join {
  Buffer<u32> keys, values;
  Buffer<u32> queries;  ///< each distinct key once, in an unrelated order
};

struct JoinTimes {
  double build_ms;
  double retrieve_ms;  ///< to count the matches, and then write 8 bytes for each
};

/// Linear probing walks whole runs of equal keys slot by slot, so long runs are kept from it.
constexpr u64 kMostLinearRepeats = 8;

/// `cuco::static_multimap` at load 0.5, if `kHaveCuco`. Each figure is the better of its default
/// double hashing and, up to `kMostLinearRepeats`, linear probing with one thread a key.
JoinTimes cuco_join_times(const Join& join);

}  // namespace bench
