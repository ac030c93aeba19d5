#include "harness/for_each.cuh"
#include "key_sets/keys.hpp"
#include "workloads/histogram.hpp"

namespace bench {
namespace {

/// The position among the shuffled keys that item `i` takes its key from.
__device__ u64 draw(u64 i, u64 range, Distribution distribution) {
  if (distribution == Distribution::round_robin) return i % range;
  if (distribution == Distribution::uniform) return random_below(i, range);
  if (distribution == Distribution::equal) return 0;
  // The density 1/x on [1/2, range + 1/2), rounded to a rank.
  const double uniform = double(scramble(i + 1) >> 11) * 0x1p-53;
  return u64(0.5 * pow(2.0 * double(range) + 1, uniform) - 0.5) % range;
}

}  // namespace

template <class Key>
Histogram<Key> make_histogram(u64 count, u64 range, Distribution distribution) {
  Histogram<Key> histogram{Buffer<Key>(count), Buffer<u32>(range)};
  Key* items = histogram.items.data();
  u32* counts = histogram.counts.data();
  check(cudaMemsetAsync(counts, 0, range * sizeof(u32)));
  for_each(count, [=] __device__(u64 i) {
    const u64 position = draw(i, range, distribution);
    items[i] = shuffled_key<Key>(position);
    atomicAdd(counts + position, 1U);
  });
  return histogram;
}

template Histogram<u32> make_histogram(u64, u64, Distribution);
template Histogram<u64> make_histogram(u64, u64, Distribution);

}  // namespace bench
