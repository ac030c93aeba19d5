// The update kernels and checks that KeyLink's maps and the baseline share.
#pragma once

#include "harness/timing.hpp"
#include "workloads/kernels.cuh"
#include "workloads/updates.hpp"

namespace bench {

/// Calls `update(key, position)` in one thread for each key.
template <class Key, class Update>
__global__ void update_kernel(const Key* keys, u64 count, Update update) {
  const u64 i = u64{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) update(keys[i], Key(i));
}

template <class Key, class Update>
void update_each(const Buffer<Key>& keys, Update update) {
  const auto blocks = unsigned((keys.size() + kThreads - 1) / kThreads);
  update_kernel<<<blocks, kThreads>>>(keys.data(), keys.size(), update);
  check(cudaGetLastError());
}

inline double update_rate(u64 count, const std::function<void()>& clear_and_update) {
  return double(count) / median_gpu_ms(clear_and_update, kRuns) / 1e6;
}

template <class Table, class Key>
void require_filled(const char* what, Table table, const Buffer<Key>& keys) {
  const Key* key = keys.data();
  require_all(what, keys.size(), [=] __device__(u64 i) { return table.find(key[i]) == i64(i); });
}

template <class Table, class Key>
void require_counts(const char* what, Table table, const Histogram<Key>& histogram) {
  const u32* counts = histogram.counts.data();
  require_all(what, histogram.counts.size(), [=] __device__(u64 i) {
    return table.find(shuffled_key<Key>(i)) == (counts[i] == 0 ? -1 : i64{counts[i]});
  });
}

}  // namespace bench
