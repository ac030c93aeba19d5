// What depends on whether nvcc compiles the user's file: running their functors and their
// iterators. Templates that use it take `Compiler` as a parameter, so .cpp and .cu files share no
// instance.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>

#include <keylink/span.hpp>

#ifdef __CUDACC__
#include <thrust/copy.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/memory.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/type_traits/is_contiguous_iterator.h>
#endif

namespace keylink::detail {

struct HostCompiler {
  template <class Function>
  static void for_each(Device device, Stream /*stream*/, std::int64_t count,
                       const Function& apply) {
    if (device.is_cuda()) {
      throw Error(KEYLINK_INVALID_ARGUMENT,
                  "a user's hash runs on the GPU only from a file that nvcc compiles; work on the "
                  "CPU, and move the table with to()");
    }
    for (std::int64_t i = 0; i < count; ++i) apply(i);
  }

  template <class Iterator>
  static constexpr bool kContiguous = std::is_pointer_v<Iterator>;

  template <class T>
  static T* address(T* pointer) {
    return pointer;
  }
  /// Where a copy of an iterator's items is made.
  template <class Iterator>
  static Device home(Device /*preferred*/) {
    return Device::cpu();
  }
  template <class From, class To>
  static void copy(Device /*device*/, Stream /*stream*/, From from, std::size_t count, To to) {
    std::copy_n(from, count, to);
  }
};

#ifdef __CUDACC__

template <class Function>
__global__ void for_each_kernel(std::int64_t count, Function apply) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) apply(i);
}

struct CudaCompiler {
  template <class Function>
  static void for_each(Device device, Stream stream, std::int64_t count, const Function& apply) {
    if (!device.is_cuda()) return HostCompiler::for_each(device, stream, count, apply);
    if (count == 0) return;
    const Current current(device);
    for_each_kernel<<<unsigned((count + 255) / 256), 256, 0, stream.get()>>>(count, apply);
    check_cuda(cudaGetLastError());
  }

  template <class Iterator>
  static constexpr bool kContiguous = thrust::is_contiguous_iterator<Iterator>::value;

  template <class Iterator>
  static auto* address(Iterator iterator) {
    return thrust::raw_pointer_cast(&*iterator);
  }
  template <class Iterator>
  static Device home(Device preferred) {
    if (!kRunsOn<Iterator, thrust::device_system_tag>) return Device::cpu();
    if (kRunsOn<Iterator, thrust::host_system_tag> && !preferred.is_cuda()) return Device::cpu();
    int ordinal = preferred.id;
    if (!preferred.is_cuda()) check_cuda(cudaGetDevice(&ordinal));
    return Device::cuda(ordinal);
  }
  /// One of `from` and `to` is a plain pointer into memory on `device`.
  template <class From, class To>
  static void copy(Device device, Stream stream, From from, std::size_t count, To to) {
    using Users = std::conditional_t<std::is_pointer_v<From>, To, From>;
    if constexpr (kRunsOn<Users, thrust::device_system_tag>) {
      if (device.is_cuda()) {
        const Current current(device);
        thrust::copy_n(thrust::cuda::par.on(stream.get()), from, count, to);
      }
    }
    if constexpr (kRunsOn<Users, thrust::host_system_tag>) {
      if (!device.is_cuda()) HostCompiler::copy(device, stream, from, count, to);
    }
  }

 private:
  template <class Iterator, class System>
  static constexpr bool kRunsOn =
      std::is_convertible_v<typename thrust::iterator_system<Iterator>::type, System>;

  static void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) throw Error(KEYLINK_CUDA_ERROR, cudaGetErrorString(error));
  }

  class Current {
   public:
    explicit Current(Device device) {
      check_cuda(cudaGetDevice(&previous_));
      check_cuda(cudaSetDevice(device.id));
    }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() { cudaSetDevice(previous_); }

   private:
    int previous_ = 0;
  };
};

using ThisCompiler = CudaCompiler;
#else
using ThisCompiler = HostCompiler;
#endif

}  // namespace keylink::detail
