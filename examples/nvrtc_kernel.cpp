// Looks up 10,000 shuffled keys from a kernel that is compiled at run time. The kernel sees only C
// declarations; KeyLink links the lookup into it, and the linker inlines it.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

#include <keylink/jit.hpp>
#include <keylink/keylink.hpp>

#include "loaded_code.hpp"

namespace {

constexpr const char* kSource = R"(
#include <keylink/exports.h>

extern "C" __global__ void look_up(keylink_view index, const unsigned long long* queries,
                                   long long* positions, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) positions[i] = keylink_index_find_u64(&index, queries[i]);  // -1 for a miss
}
)";

keylink::jit::Code compile(int arch) {
  keylink::jit::CompileOptions options;
  options.arch = arch;
  options.modules = {"index_64"};
  return keylink::jit::compile(kSource, options);
}

std::vector<std::int64_t> look_up(const keylink::jit::Code& code, keylink_view view,
                                  const std::vector<std::uint64_t>& queries) {
  const LoadedCode loaded(code.bytes);
  keylink::Array<std::uint64_t> gpu_queries(queries.size(), keylink::Device::cuda());
  keylink::Array<std::int64_t> gpu_positions(queries.size(), keylink::Device::cuda());
  keylink::copy(queries, gpu_queries);
  const auto count = static_cast<int>(queries.size());
  LoadedCode::launch(loaded.find("look_up"), (count + 255) / 256, 256, view, gpu_queries.data(),
                     gpu_positions.data(), count);
  check_cuda(cudaDeviceSynchronize());

  std::vector<std::int64_t> positions(queries.size());
  keylink::copy(gpu_positions, positions);
  return positions;
}

void run() {
  if (keylink::gpu_count() == 0) {
    std::cout << "No GPU: compiled and linked the kernel for sm_90 (" << compile(90).bytes.size()
              << " bytes), but did not run it.\n";
    return;
  }
  std::vector<std::uint64_t> keys(10'000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = 1'000'003 * i;
  std::shuffle(keys.begin(), keys.end(), std::mt19937_64(1));

  keylink::Options options;
  options.device = keylink::Device::cuda();
  const keylink::Index<std::uint64_t> index(keys, options);

  std::vector<std::uint64_t> queries = keys;
  queries.push_back(42);  // not a key
  const auto positions = look_up(compile(gpu_arch()), index.raw_view(), queries);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const std::int64_t expected = i < keys.size() ? static_cast<std::int64_t>(i) : -1;
    if (positions[i] != expected) throw std::runtime_error("a position is wrong");
  }
  std::cout << "The NVRTC kernel found all " << keys.size()
            << " keys, and missed the absent one.\n";
}

}  // namespace

int main() try {
  run();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "nvrtc_kernel: " << error.what() << '\n';
  return 1;
}
