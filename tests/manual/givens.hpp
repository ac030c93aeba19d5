// What the snippets of each page take for granted.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include <keylink/jit.hpp>
#include <keylink/keylink.hpp>

using Keys = std::vector<std::uint64_t>;

const Keys keys{7, 3, 9};
const std::vector<float> values{0.5, 1.5, 2.5};
const keylink::Options options{};
constexpr cudaStream_t stream = nullptr;
constexpr int blocks = 1;

inline void launch(void (*snippet)()) {
  if (keylink::gpu_count() == 0) GTEST_SKIP() << "no GPU";
  snippet();
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

namespace page_cpp {
const Keys queries{9, 4};
static std::vector<std::int64_t> positions(queries.size());
__global__ void kernel(keylink::IndexView<std::uint64_t>) {}

inline std::uint64_t chunks = 0;
inline bool more() { return chunks < 3; }
inline Keys next_chunk() { return {++chunks}; }
}  // namespace page_cpp

namespace page_mutable {
constexpr std::int64_t capacity = 100;
inline keylink::HashSet<int> table;
__global__ void fill(keylink::HashSetView<int>) {}
}  // namespace page_mutable

namespace page_multimap {
const Keys customers{7, 3, 7}, more_customers{3};
const std::vector<float> amounts{0.5, 1.5, 2.5}, more_amounts{4};
constexpr std::int64_t capacity = 100;
}  // namespace page_multimap

namespace page_products {
inline keylink::jit::CompileOptions for_sm_90() {
  keylink::jit::CompileOptions result;
  result.arch = 90;
  return result;
}
const keylink::Index<std::uint64_t> index(keys);
const auto compile_options = for_sm_90();
}  // namespace page_products
