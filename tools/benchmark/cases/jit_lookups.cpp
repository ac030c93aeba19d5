// The lookup kernel, compiled by NVRTC and linked with KeyLink's LTO-IR.
#include <keylink/jit.hpp>

#include "../../../examples/loaded_code.hpp"
#include "cases/lookups.hpp"

namespace bench {
namespace {

constexpr const char* kSource = R"(
#include <keylink/exports.h>

extern "C" __global__ void find_each(keylink_view index, const KEY* queries, unsigned* results) {
  const unsigned long long i = (unsigned long long)blockIdx.x * THREADS + threadIdx.x;
  results[i] = (unsigned)FIND(&index, queries[i]);
}
)";

LoadedCode load_kernel(int key_bits) {
  const std::string bits = std::to_string(key_bits);
  keylink::jit::CompileOptions options;
  options.arch = gpu_arch();
  options.modules = {"index_" + bits};
  options.compiler_options = {key_bits == 32 ? "-DKEY=unsigned" : "-DKEY=size_t",
                              "-DFIND=keylink_index_find_u" + bits,
                              "-DTHREADS=" + std::to_string(kThreads)};
  return LoadedCode(keylink::jit::compile(kSource, options).bytes);
}

}  // namespace

template <class Key>
double jit_rate(const keylink_view& index, const Queries<Key>& queries) {
  static const LoadedCode kCode = load_kernel(8 * sizeof(Key));
  CUfunction kernel = kCode.find("find_each");
  return checked_rate("the linked kernel", queries.expected, [&](void* results) {
    LoadedCode::launch(kernel, kQueries / kThreads, kThreads, index, queries.keys.data(), results);
  });
}

template double jit_rate(const keylink_view&, const Queries<u32>&);
template double jit_rate(const keylink_view&, const Queries<u64>&);

}  // namespace bench
