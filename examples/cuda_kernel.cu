// Looks up 10,000 shuffled keys, and as many absent ones, from a CUDA C++ kernel.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

#include "launch.cuh"

__global__ void look_up(keylink::IndexView<std::uint64_t> index, const std::uint64_t* queries,
                        int count, std::int64_t* positions) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) positions[i] = index.find(queries[i]);  // -1 for a miss
}

bool look_up_all(const keylink::Options& on_gpu) {
  // The first half of the queries are the keys.
  constexpr int kKeys = 10'000;
  constexpr int kQueries = 2 * kKeys;
  std::vector<std::uint64_t> queries(kQueries);
  for (int i = 0; i < kQueries; ++i) queries[i] = std::uint64_t(i) * i * i;
  std::shuffle(queries.begin(), queries.end(), std::mt19937(1));

  const keylink::Index<std::uint64_t> index(keylink::host_span(queries.data(), kKeys), on_gpu);

  keylink::Array<std::uint64_t> gpu_queries(kQueries, on_gpu.device);
  keylink::Array<std::int64_t> gpu_positions(kQueries, on_gpu.device);
  keylink::copy(queries, gpu_queries);
  look_up<<<(kQueries + 255) / 256, 256>>>(index.view(), gpu_queries.data(), kQueries,
                                           gpu_positions.data());
  check_launch();
  std::vector<std::int64_t> positions(kQueries);
  keylink::copy(gpu_positions, positions);

  int wrong = 0;
  for (int i = 0; i < kQueries; ++i) wrong += positions[i] != (i < kKeys ? i : -1);
  std::printf("%d keys in %zu bytes (%s); %d of %d lookups wrong\n", kKeys, index.nbytes(),
              to_string(index.layout()), wrong, kQueries);
  return wrong == 0;
}

int main() { return run_on_gpu(look_up_all); }
