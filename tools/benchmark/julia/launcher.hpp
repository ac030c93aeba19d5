// Loading a kernel that Julia compiled, and what checking it and timing it both need.
#pragma once

#include <cuda_runtime.h>
#include <keylink/keylink.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../../../examples/loaded_code.hpp"

namespace julia {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using Folders = std::vector<std::string>;

constexpr u32 kThreads = 256;
constexpr keylink_device kGpu{KEYLINK_DEVICE_CUDA, 0};

/// These throw on a wrong answer. Each folder holds the cubins of one Julia version.
void check_answers(const Folders& folders);
void compare_mutable(const Folders& folders);
void compare_speed(const Folders& folders);

inline void check(cudaError_t error) { check_cuda(error); }

inline void check(keylink_status status) {
  if (status != KEYLINK_OK) throw std::runtime_error(keylink_last_error());
}

inline u32 blocks_for(u64 count) { return u32((count + kThreads - 1) / kThreads); }

template <class T>
auto gpu_array(u64 count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  return std::unique_ptr<T, cudaError_t (*)(void*)>(data, cudaFree);
}

inline keylink_options gpu_options() {
  keylink_options options{};
  options.size = sizeof options;
  options.device = kGpu;
  return options;
}

struct Table {
  std::unique_ptr<keylink_table, void (*)(keylink_table*)> owner{nullptr, keylink_destroy};
  keylink_view view{};

  /// From `make(options, table)`, a call of the C API.
  template <class Make>
  explicit Table(const Make& make, const keylink_options& options = gpu_options()) {
    keylink_table* table = nullptr;
    check(make(&options, &table));
    owner.reset(table);
    check(keylink_get_view(table, &view));
  }

  Table(const keylink_array& keys, const keylink_array* values, const keylink_options& options)
      : Table([&](auto... rest) { return keylink_build(&keys, values, rest...); }, options) {}
};

/// Sets output[i] from input[i], for i below count.
class Kernel {
 public:
  Kernel(const std::string& folder, const std::string& name)
      : code_(read(folder + "/" + name + ".cubin")), kernel_(code_.find("entry")) {}

  void operator()(void* output, const void* input, u64 count, keylink_view view) const {
    LoadedCode::launch(kernel_, blocks_for(count), kThreads, output, input, count, view);
  }

 private:
  static std::string read(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  LoadedCode code_;
  CUfunction kernel_;
};

}  // namespace julia
