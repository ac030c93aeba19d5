#include "key_sets/clustered_keys.hpp"

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <keylink/device/hash.hpp>

#include "harness/for_each.cuh"
#include "key_sets/algorithms.cuh"
#include "key_sets/key_sets.hpp"

namespace bench {
namespace {

Buffer<u64> whole(Sector sector) {
  return sector_keys<u64>(sector, 0, sector.count_table().back());
}

/// Keeps a key if the finaliser of splitmix64, as a fraction, is below its chance:
/// `base * 2^(per_bond * differing bonds + per_orbital * the sum of its ones' orbitals)`.
struct Keep {
  double base, per_bond, per_orbital;

  __device__ bool operator()(u64 key) const {
    constexpr int kOrbitals = 26;
    int orbitals = 0;
    for (u64 rest = key; rest != 0; rest &= rest - 1)
      orbitals += (__ffsll(i64(rest)) - 1) % kOrbitals;
    const int bonds = __popc(u32(key ^ (key >> 1 | key << 31)));
    return double(keylink::device::mix(key)) * 0x1p-64 <
           base * exp2(per_bond * bonds + per_orbital * orbitals);
  }
};

/// Appends the kept `keys` to the first `count` of `to`, and returns the new count.
u64 append_kept(const Buffer<u64>& keys, Keep keep, const Buffer<u64>& to, u64 count) {
  const Buffer<u64> kept(1);
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, keys.data(), to.data() + count, kept.data(),
                                 int(keys.size()), keep);
  });
  return count + kept.read(0);
}

Buffer<u64> thin(const Buffer<u64>& keys, Keep keep) {
  Buffer<u64> kept(keys.size());
  kept.truncate(append_kept(keys, keep, kept, 0));
  return kept;
}

/// `count` of the words `high << bits | low` with both halves from `halves`, from position `first`
/// on.
Buffer<u64> pairs_of(const Buffer<u64>& halves, int bits, u64 first, u64 count) {
  Buffer<u64> keys(count);
  for_each(count,
           [=, out = keys.data(), half = halves.data(), size = halves.size()] __device__(u64 i) {
             out[i] = half[(first + i) / size] << bits | half[(first + i) % size];
           });
  return keys;
}

/// The n-th uniform number in (0, 1) of a draw.
__device__ double uniform(u64 draw, int n) {
  return (double(scramble(4 * draw + n + 1) >> 11) + 0.5) * 0x1p-53;
}

__device__ u64 morton_code_on_sphere(u64 draw) {
  const double z = 2 * uniform(draw, 0) - 1;
  const double radius = sqrt(1 - z * z);
  const double point[] = {radius * cospi(2 * uniform(draw, 1)),
                          radius * sinpi(2 * uniform(draw, 1)), z};
  u64 code = 0;
  for (int bit = 0; bit < 45; ++bit)
    code |= (u64((point[bit % 3] + 1) * 16383) >> bit / 3 & 1) << bit;
  return code;
}

/// For `bursts`, the gap before the ID.
__device__ u64 draw_id(Skew skew, u64 draw) {
  const double u = uniform(draw, 0);
  if (skew == Skew::outlier) return draw == 0 ? ~u64{0} : u64(u * 0x1p34);
  if (skew == Skew::log_uniform) return u64(exp2(28 + 35 * u));
  if (skew == Skew::bursts) return 1 + u64(fmin(100 * pow(u, -1.5), 1e14));
  if (skew == Skew::edges) return u64(u * u * u * 0x1p22) << 32 | u64(uniform(draw, 1) * 0x1p22);
  return morton_code_on_sphere(draw);
}

}  // namespace

Buffer<u64> hubbard_states(int sites) {
  const auto halves = whole(spin(sites));
  return pairs_of(halves, sites, 0, halves.size() * halves.size());
}

Buffer<u64> thinned(Sector sector, double chance) { return thin(whole(sector), {chance, 0, 0}); }

Buffer<u64> selected_states() { return thin(whole(spin(32)), {0x1p-22, 1, 0}); }

Buffer<u64> chemistry_states() {
  constexpr u64 kChunk = u64{1} << 28;
  const auto halves = whole({26, 5, 0});
  const u64 candidates = halves.size() * halves.size();
  Buffer<u64> states(2 * kChunk);
  u64 count = 0;
  for (u64 first = 0; first < candidates; first += kChunk) {
    const auto chunk = pairs_of(halves, 26, first, std::min(kChunk, candidates - first));
    count = append_kept(chunk, {0x1p10, 0, -1.0 / 6}, states, count);
  }
  states.truncate(count);
  return states;
}

Buffer<u64> skewed_ids(Skew skew, u64 draws) {
  Buffer<u64> ids(draws);
  u64* drawn = ids.data();
  for_each(draws, [=] __device__(u64 i) { drawn[i] = draw_id(skew, i); });
  if (skew == Skew::bursts) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, drawn, drawn, int(draws));
    });
  }
  const auto ascending = sort(std::move(ids));
  Buffer<u64> distinct(draws);
  const Buffer<u64> count(1);
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Unique(scratch, bytes, ascending.data(), distinct.data(),
                                     count.data(), int(draws));
  });
  distinct.truncate(count.read(0));
  return distinct;
}

}  // namespace bench
