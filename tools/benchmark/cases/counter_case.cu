// `DistinctCounter`'s bulk add, beside a kernel that only reads the keys.
#include <cmath>

#include <keylink/distinct_counter.hpp>

#include "cases/cases.hpp"
#include "harness/timing.hpp"
#include "key_sets/key_sets.hpp"
#include "workloads/kernels.cuh"

namespace bench {
namespace {

constexpr unsigned kLoads = 8;  // the 16-byte loads that a thread has in flight, to hide latency
constexpr u64 kPairsPerBlock = kLoads * kThreads;

/// Reads every key. Each warp writes a digest of its keys, so that no read can be optimised away.
__global__ void read_keys(const ulonglong2* __restrict__ pairs, u64 count, u32* digests) {
  u64 digest = 0;
#pragma unroll
  for (unsigned load = 0; load < kLoads; ++load) {
    const u64 i = blockIdx.x * kPairsPerBlock + load * kThreads + threadIdx.x;
    const ulonglong2 pair = i < count ? pairs[i] : ulonglong2{};
    digest ^= pair.x ^ pair.y;
  }
  u32 word = fold_to_32(digest);
  for (int step = 16; step != 0; step /= 2) word ^= __shfl_xor_sync(~0U, word, step);
  if (threadIdx.x % 32 == 0) digests[(u64{blockIdx.x} * kThreads + threadIdx.x) / 32] = word;
}

/// The time of `read_keys`. The keys must be the first shuffled keys, and an even number of them.
double read_ms(const Buffer<u64>& keys) {
  constexpr u64 kWarps = kThreads / 32;
  const u64 count = keys.size();
  const auto blocks = unsigned((count / 2 + kPairsPerBlock - 1) / kPairsPerBlock);
  const Buffer<u32> buffer(blocks * kWarps);
  buffer.poison();
  u32* digests = buffer.data();
  const auto read = [&] {
    read_keys<<<blocks, kThreads>>>(reinterpret_cast<const ulonglong2*>(keys.data()), count / 2,
                                    digests);
    check(cudaGetLastError());
  };
  const double ms = median_gpu_ms(read, kRuns);
  require_all("the reading kernel", buffer.size(), [=] __device__(u64 warp) {
    u64 digest = 0;
    for (u64 load = 0; load < kLoads; ++load) {
      const u64 first = 2 * (warp / kWarps * kPairsPerBlock + load * kThreads + warp % kWarps * 32);
      for (u64 i = first; i < first + 64 && i < count; ++i) digest ^= shuffled_key<u64>(i);
    }
    return digests[warp] == fold_to_32(digest);
  });
  return ms;
}

}  // namespace

void counter_case(Result& result, u64 count, const Goal& to_read) {
  constexpr int kPrecision = 14;
  const auto keys = shuffled_keys<u64>(count);
  keylink::Options options;
  options.device = keylink::Device::cuda();
  keylink::DistinctCounter<u64> counter(kPrecision, options);
  const auto add = [&] {
    counter.clear();
    counter.add(keylink::device_span(keys.data(), count));
  };
  const double ms = median_gpu_ms(add, kRuns);
  const double error = std::abs(counter.estimate() / double(count) - 1);
  const double standard_error = 1.04 / std::sqrt(double(1 << kPrecision));
  if (!(error < 4 * standard_error)) throw WrongResult("estimate", 1, 1);

  const double floor_ms = read_ms(keys);
  result.show("error_%", 100 * error);
  result.show("add", double(count) / ms / 1e6);
  result.show("read", double(count) / floor_ms / 1e6);
  result.show("add/read", floor_ms / ms, to_read);
}

}  // namespace bench
