// What the examples with kernels share.
#pragma once

#include <cstdio>
#include <stdexcept>

#include <keylink/keylink.hpp>

inline void check_launch() {
  if (const cudaError_t error = cudaGetLastError()) {
    throw std::runtime_error(cudaGetErrorString(error));
  }
}

/// Gives the exit status of `example(options)`, which tells whether its results are right.
template <class Example>
int run_on_gpu(const Example& example) try {
  if (keylink::gpu_count() == 0) {
    std::puts("This example needs a GPU, and there is none.");
    return 0;
  }
  keylink::Options options;
  options.device = keylink::Device::cuda();
  return example(options) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
