// A histogram by key: a kernel counts how often each square modulo a prime occurs.
#include <cstdint>
#include <map>
#include <vector>

#include "launch.cuh"

constexpr int kItems = 1'000'000;
constexpr int kPrime = 10'007;

__host__ __device__ std::int64_t key_of(std::int64_t item) { return item * item % kPrime; }

__global__ void count(keylink::HashMapView<std::int64_t, int> counts) {
  const int item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item < kItems) counts.add(key_of(item), 1);
}

bool histogram(const keylink::Options& on_gpu) {
  keylink::HashMap<std::int64_t, int> counts(kPrime, on_gpu);
  count<<<(kItems + 255) / 256, 256>>>(counts.view());
  check_launch();
  if (counts.was_full()) throw std::runtime_error("the table was too small");

  std::vector<std::int64_t> keys(counts.size());
  std::vector<int> values(keys.size());
  counts.items(keys, values);

  std::map<std::int64_t, int> got, expected;
  for (std::size_t i = 0; i < keys.size(); ++i) got[keys[i]] += values[i];
  for (int item = 0; item < kItems; ++item) ++expected[key_of(item)];
  std::printf("%d items have %zu keys; the counts are %s\n", kItems, keys.size(),
              got == expected ? "right" : "wrong");
  return got == expected;
}

int main() { return run_on_gpu(histogram); }
