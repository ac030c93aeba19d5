// The multimaps' workload: an inner join in which every pair is matched exactly once.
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

/// The most values a key may have for cuCollections to be timed with linear probing too. That walks
/// a whole run of equal keys slot by slot, which would take too long on longer runs.
constexpr u64 kMaxLinearRepeats = 8;

/// `cuco::static_multimap` at load 0.5, if `kHaveCuco`. Each figure is the better of its default
/// double hashing and, up to `kMaxLinearRepeats`, linear probing with one thread a key.
JoinTimes cuco_join_times(const Join& join);

}  // namespace bench
