#include "workloads/kernels.cuh"
#include "workloads/tallies.hpp"

namespace bench {
namespace {

__device__ u64 draw(u64 i, u64 range, Spread spread) {
  if (spread == Spread::in_turn) return i % range;
  if (spread == Spread::uniform) return pick(i, range);
  if (spread == Spread::equal) return 0;
  // The density 1/x on [1/2, range + 1/2), rounded to a rank.
  const double uniform = double(scramble(i + 1) >> 11) * 0x1p-53;
  return u64(0.5 * pow(2.0 * double(range) + 1, uniform) - 0.5) % range;
}

}  // namespace

template <class Key>
Tally<Key> make_tally(u64 count, u64 range, Spread spread) {
  Tally<Key> tally{Buffer<Key>(count), Buffer<u32>(range)};
  Key* items = tally.items.data();
  u32* counts = tally.counts.data();
  check(cudaMemsetAsync(counts, 0, range * sizeof(u32)));
  for_each(count, [=] __device__(u64 i) {
    const u64 position = draw(i, range, spread);
    items[i] = shuffled_key<Key>(position);
    atomicAdd(counts + position, 1U);
  });
  return tally;
}

template Tally<u32> make_tally(u64, u64, Spread);
template Tally<u64> make_tally(u64, u64, Spread);

}  // namespace bench
