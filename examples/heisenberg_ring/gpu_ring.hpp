// The operations that `lanczos` needs, as kernels that are compiled and linked at run time.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include <keylink/jit.hpp>

#include "../loaded_code.hpp"
#include "basis.hpp"
#include "kernels.hpp"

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
        total_(1, basis.device()),
        code_(compile_kernels(sites, gpu_arch()).bytes) {
    const double one = 1;
    check_cuda(cudaMemset(v_.data(), 0, v_.size() * sizeof one));
    check_cuda(cudaMemset(w_.data(), 0, w_.size() * sizeof one));
    check_cuda(
        cudaMemcpy(v_.data() + basis[neel_state(sites)], &one, sizeof one, cudaMemcpyDefault));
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
    const auto count = static_cast<std::int64_t>(v_.size());
    const auto blocks = unsigned(std::min<std::int64_t>(count / kThreads + 1, kMaxBlocks));
    double* total = total_.data();
    double result = 0;
    check_cuda(cudaMemset(total, 0, sizeof result));
    LoadedCode::launch(code_.find(name), blocks, kThreads, count, v_.data(), w_.data(), total,
                       rest...);
    check_cuda(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDefault));
    return result;
  }

  keylink_view basis_;
  keylink::Array<double> v_, w_, total_;
  LoadedCode code_;
};
