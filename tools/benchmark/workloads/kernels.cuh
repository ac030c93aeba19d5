// The timed kernels, which are the same for KeyLink and for every baseline. A table here is
// anything with `i64 find(key)`.
#pragma once

#include "harness/for_each.cuh"
#include "workloads/queries.hpp"
#include "workloads/ring_product.hpp"

namespace bench {

template <class Table, class Key>
__global__ void find_each(Table table, const Key* queries, u32* results) {
  const u64 i = u64{blockIdx.x} * kThreads + threadIdx.x;
  const Key query = queries[i];
  results[i] = u32(table.find(query));
}

template <class Table, class Key>
double find_rate(const char* what, Table table, const Queries<Key>& queries) {
  return checked_rate(what, queries.expected, [&](u32* results) {
    find_each<<<kQueries / kThreads, kThreads>>>(table, queries.keys.data(), results);
    check(cudaGetLastError());
  });
}

/// Reads a product's states from an array, for the methods that have no `key_at`.
struct StoredStates {
  const u64* keys;
  __device__ u64 key_at(i64 position) const { return __ldg(keys + position); }
};

/// y = H x for the Heisenberg ring. Each bond whose two spins differ leads to the state with both
/// flipped, which is the lookup under test.
template <class Table, class States>
__global__ void ring_kernel(Table table, States states, u64 count, const double* __restrict__ x,
                            double* __restrict__ y) {
  const u64 i = u64{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= count) return;
  static_assert(RingProduct::kSites == 32, "the bonds are the bits of one 32-bit word");
  const u64 state = states.key_at(i64(i));
  u32 differing = u32(state) ^ __funnelshift_r(u32(state), u32(state), 1);
  const int diagonal = RingProduct::kSites - 2 * __popc(differing);
  double sum = 0;
  while (differing != 0) {
    const int site = 31 - __clz(differing);
    differing ^= 1U << site;
    const i64 j = table.find(state ^ __funnelshift_l(3, 3, site));
    if (j >= 0) sum += x[j];
  }
  y[i] = 0.25 * diagonal * x[i] + 0.5 * sum;
}

template <class Table, class States>
double product_ms(const char* what, Table table, States states, RingProduct& product) {
  return product.checked_ms(what, [&](u64 count, const double* x, double* y) {
    const auto blocks = unsigned((count + kThreads - 1) / kThreads);
    ring_kernel<<<blocks, kThreads>>>(table, states, count, x, y);
    check(cudaGetLastError());
  });
}

}  // namespace bench
