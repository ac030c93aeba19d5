// Queries with their right answers, and the measurement of a kernel that answers them.
#pragma once

#include <functional>

#include "harness/gpu.hpp"
#include "harness/wrong_result.hpp"
#include "key_sets/keys.hpp"

namespace bench {

/// Lookups in a timed kernel: enough to hide its launch, and a multiple of `kThreads`.
constexpr u64 kQueries = u64{1} << 27;
constexpr u32 kMiss = ~u32{0};

template <class Key>
struct Queries {
  explicit Queries(u64 count = kQueries) : keys(count), expected(count) {}

  Buffer<Key> keys;
  Buffer<u32> expected;  ///< the low 32 bits of each answer
};

/// `count` draws from the shuffled keys at positions [first, first + range), to be asked of a table
/// that has the first `present`.
template <class Key>
Queries<Key> shuffled_queries(u64 present, u64 first, u64 range, u64 count = kQueries);

template <class Key>
Queries<Key> shuffled_hits(u64 present) {
  return shuffled_queries<Key>(present, 0, present);
}

template <class Key>
Queries<Key> shuffled_misses(u64 present) {
  return shuffled_queries<Key>(present, present, kQueries);
}

/// Draws random hits among `total` keys, and writes those whose key is in `chunk`, which starts at
/// position `first`. After every chunk has been given, `hits` is complete.
template <class Key>
void collect_hits(Queries<Key>& hits, const Buffer<Key>& chunk, u64 first, u64 total);

template <class Key>
Queries<Key> hits_among(const Buffer<Key>& keys) {
  Queries<Key> hits;
  collect_hits(hits, keys, 0, keys.size());
  return hits;
}

/// Hits with one of their low `bits` flipped. They miss, if all keys have equally many ones.
Queries<u64> near_misses(const Queries<u64>& hits, int bits);

/// Queries for `key_at`: random positions, each answered by its key, folded to 32 bits.
Queries<u64> positions_among(const Buffer<u64>& keys);

/// Turns an index's hits into a map's: each then expects its value, folded to 32 bits.
template <class Key>
void expect_values(Queries<Key>& hits, const Buffer<Key>& values);

/// Throws `WrongResult` unless the results are as expected.
void require_equal(const char* what, const Buffer<u32>& results, const Buffer<u32>& expected);

/// Billions of queries a second that `launch` answers, all of them rightly.
double checked_rate(const char* what, const Buffer<u32>& expected,
                    const std::function<void(u32* results)>& launch);

/// The floor: the rate of a kernel that makes one random read for each query, from a buffer of
/// `bytes`. A table of that size can hardly be faster.
template <class Key>
double floor_rate(u64 bytes, const Queries<Key>& queries);

}  // namespace bench
