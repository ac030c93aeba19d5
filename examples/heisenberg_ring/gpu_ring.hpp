// The operations that `lanczos` needs, as kernels that are compiled and linked at run time.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <keylink/jit.hpp>

#include "basis.hpp"
#include "kernels.hpp"

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

inline cudaDeviceProp first_gpu() {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0));
  return gpu;
}

inline keylink::jit::Code compile_kernels(int sites, int arch) {
  keylink::jit::CompileOptions options;
  options.arch = arch;
  options.modules = {"index_64"};
  options.compiler_options = {"-DSITES=" + std::to_string(sites)};
  return keylink::jit::compile(kKernels, options);
}

class GpuRing {
 public:
  GpuRing(const Basis& basis, int sites)
      : basis_(basis.raw_view()),
        v_(basis.size(), basis.device()),
        w_(basis.size(), basis.device()),
        total_(1, basis.device()) {
    const cudaDeviceProp gpu = first_gpu();
    const keylink::jit::Code code = compile_kernels(sites, 10 * gpu.major + gpu.minor);
    cudaLibrary_t library = nullptr;
    check(
        cudaLibraryLoadData(&library, code.bytes.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_.reset(library);

    const double one = 1;
    check(cudaMemset(v_.data(), 0, v_.size() * sizeof one));
    check(cudaMemset(w_.data(), 0, w_.size() * sizeof one));
    check(cudaMemcpy(v_.data() + basis[neel_state(sites)], &one, sizeof one, cudaMemcpyDefault));
  }

  double multiply(double beta) { return launch("multiply", basis_, beta); }
  double update(double a, double b) { return launch("update", a, b); }
  void swap() { std::swap(v_, w_); }

 private:
  /// Runs a kernel over both vectors, and returns the total that it adds up.
  template <class... Rest>
  double launch(const char* name, Rest... rest) {
    constexpr unsigned kThreads = 256;
    constexpr unsigned kMaxBlocks = 1 << 16;
    auto count = static_cast<std::int64_t>(v_.size());
    const auto blocks = unsigned(std::min<std::int64_t>(count / kThreads + 1, kMaxBlocks));
    double* v = v_.data();
    double* w = w_.data();
    double* total = total_.data();
    std::array<void*, 4 + sizeof...(rest)> arguments{&count, &v, &w, &total, &rest...};

    cudaKernel_t kernel = nullptr;
    double result = 0;
    check(cudaLibraryGetKernel(&kernel, library_.get(), name));
    check(cudaMemset(total, 0, sizeof result));
    check(cudaLaunchKernel(kernel, blocks, kThreads, arguments.data(), 0, nullptr));
    check(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDefault));
    return result;
  }

  keylink_view basis_;
  keylink::Array<double> v_, w_, total_;
  std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> library_{nullptr, &cudaLibraryUnload};
};
