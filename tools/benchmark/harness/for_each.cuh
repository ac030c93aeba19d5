// Loops on the GPU with one thread an item, which generate inputs and check results.
#pragma once

#include "harness/gpu.hpp"
#include "harness/wrong_result.hpp"

namespace bench {

template <class Function>
__global__ void for_each_kernel(u64 count, Function apply) {
  const u64 i = u64{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) apply(i);
}

template <class Function>
void for_each(u64 count, Function apply) {
  for_each_kernel<<<unsigned((count + kThreads - 1) / kThreads), kThreads>>>(count, apply);
  check(cudaGetLastError());
}

/// Throws `WrongResult` unless `is_right(i)` for every i below `count`.
template <class Predicate>
void require_all(const char* what, u64 count, Predicate is_right) {
  const Buffer<unsigned long long> wrong(1);
  auto* total = wrong.data();
  check(cudaMemsetAsync(total, 0, sizeof *total));
  for_each(count, [=] __device__(u64 i) {
    if (!is_right(i)) atomicAdd(total, 1ULL);
  });
  if (const u64 errors = wrong.read(0)) throw WrongResult(what, errors, count);
}

}  // namespace bench
