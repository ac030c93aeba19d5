// Memory and timing on the first GPU. All work is on the default stream.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <string>

#include "harness/integers.hpp"

namespace bench {

constexpr unsigned kThreads = 256;  ///< in a block, in every kernel

/// Throws `std::runtime_error` with CUDA's message.
void check(cudaError_t error);

std::string gpu_name();

/// Makes the default pool, which every table here allocates from, keep the memory it gets back.
void keep_pool_warm();
/// Returns the pool's free memory to the driver, and resets its peak.
void trim_pool();
/// The most memory that was in use at once since `trim_pool`.
u64 peak_pool_bytes();

/// The median time of the GPU work that `run` queues.
double median_gpu_ms(const std::function<void()>& run, int runs);

/// An uninitialised array on the GPU, from the default pool.
template <class T>
class Buffer {
 public:
  explicit Buffer(u64 size) : size_(size) {
    void* pointer = nullptr;
    check(cudaMallocAsync(&pointer, size * sizeof(T), nullptr));
    items_.reset(static_cast<T*>(pointer));
  }

  [[nodiscard]] T* data() const { return items_.get(); }
  [[nodiscard]] u64 size() const { return size_; }
  void truncate(u64 size) { size_ = size; }

  /// Fills an output with bytes that no correct run leaves there.
  void poison() const { check(cudaMemsetAsync(data(), 0xfe, size_ * sizeof(T))); }

  [[nodiscard]] T read(u64 position) const {
    T item;
    check(cudaMemcpy(&item, data() + position, sizeof item, cudaMemcpyDeviceToHost));
    return item;
  }

 private:
  struct Free {
    void operator()(T* pointer) const { cudaFreeAsync(pointer, nullptr); }
  };
  std::unique_ptr<T, Free> items_;
  u64 size_;
};

}  // namespace bench
