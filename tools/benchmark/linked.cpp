// The lookup kernel, compiled by NVRTC and linked with KeyLink's LTO-IR.
#include <array>

#include <keylink/jit.hpp>

#include "lookups.hpp"

namespace bench {
namespace {

constexpr const char* kSource = R"(
#include <keylink/exports.h>

extern "C" __global__ void find_each(keylink_view index, const KEY* queries, unsigned* results) {
  const unsigned long long i = (unsigned long long)blockIdx.x * THREADS + threadIdx.x;
  results[i] = (unsigned)FIND(&index, queries[i]);
}
)";

/// The kernel stays loaded for the life of the process.
cudaKernel_t load_kernel(int key_bits) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0));
  const std::string bits = std::to_string(key_bits);
  keylink::jit::CompileOptions options;
  options.arch = 10 * gpu.major + gpu.minor;
  options.modules = {"index_" + bits};
  options.compiler_options = {key_bits == 32 ? "-DKEY=unsigned" : "-DKEY=size_t",
                              "-DFIND=keylink_index_find_u" + bits,
                              "-DTHREADS=" + std::to_string(kThreads)};
  const keylink::jit::Code code = keylink::jit::compile(kSource, options);
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, code.bytes.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library, "find_each"));
  return kernel;
}

}  // namespace

template <class Key>
double linked_rate(const keylink_view& index, const Queries<Key>& queries) {
  static cudaKernel_t kernel = load_kernel(8 * sizeof(Key));
  return checked_rate("the linked kernel", queries.expected, [&](void* results) {
    keylink_view view = index;
    const Key* keys = queries.keys.data();
    std::array<void*, 3> arguments{&view, &keys, &results};
    check(cudaLaunchKernel(kernel, kQueries / kThreads, kThreads, arguments.data(), 0, nullptr));
  });
}

template double linked_rate(const keylink_view&, const Queries<u32>&);
template double linked_rate(const keylink_view&, const Queries<u64>&);

}  // namespace bench
