// Loads a cubin or PTX on the current GPU, and launches its kernels. The CUDA runtime can do that
// only from version 12.8, so this asks the driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

inline void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

inline cudaDeviceProp first_gpu() {
  cudaDeviceProp gpu{};
  check_cuda(cudaGetDeviceProperties(&gpu, 0));
  return gpu;
}

/// The compute capability to compile for, such as 90.
inline int gpu_arch() {
  const cudaDeviceProp gpu = first_gpu();
  return 10 * gpu.major + gpu.minor;
}

/// The driver is opened on first use, so that a program also starts where there is none.
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(LoadedCode::driver_function(#name))

class LoadedCode {
 public:
  explicit LoadedCode(std::string image) : image_(std::make_shared<std::string>(std::move(image))) {
    check_cuda(cudaFree(nullptr));  // makes the runtime's context current
    CUmodule module = nullptr;
    check(DRIVER(cuModuleLoadData)(&module, image_->c_str()));
    module_.reset(module, DRIVER(cuModuleUnload));
  }

  /// Null if there is no such kernel.
  CUfunction find(const std::string& name) const {
    CUfunction kernel = nullptr;
    const CUresult result = DRIVER(cuModuleGetFunction)(&kernel, module_.get(), name.c_str());
    if (result == CUDA_ERROR_NOT_FOUND) return nullptr;
    check(result);
    return kernel;
  }

  /// Queues the kernel on the default stream. The arguments must have its parameters' exact sizes.
  template <class... Arguments>
  static void launch(CUfunction kernel, unsigned blocks, unsigned threads, Arguments... arguments) {
    static const auto kLaunch = DRIVER(cuLaunchKernel);
    void* addresses[] = {&arguments...};
    check(kLaunch(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, addresses, nullptr));
  }

 private:
  static void* driver_function(const char* name) {
    void* driver = dlopen("libcuda.so.1", RTLD_NOW);
    void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
    if (function == nullptr) throw std::runtime_error(dlerror());
    return function;
  }

  static void check(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    const char* text = nullptr;
    const bool known = DRIVER(cuGetErrorString)(result, &text) == CUDA_SUCCESS;
    throw std::runtime_error(known ? text : "CUDA error " + std::to_string(result));
  }

  std::shared_ptr<std::string> image_;  // which CUDA may read as late as a kernel's first launch
  std::shared_ptr<CUmod_st> module_;
};

#undef DRIVER
