// The GPU's kernels, as source for NVRTC. KeyLink's two functions are linked in and inlined.
#pragma once

constexpr const char* kKernels = R"(
#include <keylink/exports.h>

using State = unsigned long long;

__device__ long long first_row() { return (long long)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ long long row_step() { return (long long)gridDim.x * blockDim.x; }

__device__ void add_to(double* total, double part) {
  for (int lanes = 16; lanes > 0; lanes /= 2) part += __shfl_down_sync(~0U, part, lanes);
  if (threadIdx.x % 32 == 0) atomicAdd(total, part);
}

// The bounds keep the code for other tables, which never runs here, from taking registers.
extern "C" __global__ void __launch_bounds__(256, 6)
    multiply(long long count, const double* __restrict__ v, double* __restrict__ w, double* total,
             keylink_view basis, double beta) {
  constexpr int kLast = SITES - 1;
  double overlap = 0;
  for (long long i = first_row(); i < count; i += row_step()) {
    const State state = keylink_index_key_at_u64(&basis, i);
    State differing = state ^ (state >> 1 | (state & 1) << kLast);  // bit b: spins b and b + 1
    double sum = 0.25 * (SITES - 2 * __popcll(differing)) * v[i] - beta * w[i];
    while (differing != 0) {
      const int site = 63 - __clzll(differing);
      const State bit = State{1} << site;
      differing ^= bit;
      const State swapped = state ^ bit ^ (site == kLast ? 1 : bit << 1);
      const long long j = keylink_index_find_u64(&basis, swapped);
      if (j >= 0) sum += 0.5 * v[j];
    }
    w[i] = sum;
    overlap += v[i] * sum;
  }
  add_to(total, overlap);
}

extern "C" __global__ void update(long long count, const double* __restrict__ v,
                                  double* __restrict__ w, double* total, double a, double b) {
  double norm = 0;
  for (long long i = first_row(); i < count; i += row_step()) {
    w[i] = a * w[i] + b * v[i];
    norm += w[i] * w[i];
  }
  add_to(total, norm);
}
)";
