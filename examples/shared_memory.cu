// Each block counts the distinct keys of its own segment, with a set in shared memory.
#include <random>
#include <set>
#include <vector>

#include "launch.cuh"

constexpr int kSegments = 100;
constexpr int kSegmentKeys = 1000;

using Set = keylink::HashSetView<unsigned>;
constexpr auto kSetBytes = Set::bytes_for(kSegmentKeys);

__global__ void count_distinct(const unsigned* keys, int* counts) {
  __shared__ __align__(64) unsigned char memory[kSetBytes];
  const Set seen = Set::over(memory, kSegmentKeys);
  seen.clear(threadIdx.x, blockDim.x);
  __syncthreads();

  int inserted = 0;
  for (int i = threadIdx.x; i < kSegmentKeys; i += blockDim.x) {
    inserted += seen.insert(keys[blockIdx.x * kSegmentKeys + i]) == keylink::Status::inserted;
  }
  atomicAdd(&counts[blockIdx.x], inserted);
}

bool segments(const keylink::Options& on_gpu) {
  std::mt19937 random(1);
  std::vector<unsigned> keys(kSegments * kSegmentKeys);
  for (unsigned& key : keys) key = random() % 700;
  std::vector<int> counts(kSegments);

  keylink::Array<unsigned> gpu_keys(keys.size(), on_gpu.device);
  keylink::Array<int> gpu_counts(counts.size(), on_gpu.device);
  keylink::copy(keys, gpu_keys);
  keylink::copy(counts, gpu_counts);
  count_distinct<<<kSegments, 256>>>(gpu_keys.data(), gpu_counts.data());
  check_launch();
  keylink::copy(gpu_counts, counts);

  int wrong = 0;
  for (int segment = 0; segment < kSegments; ++segment) {
    const unsigned* first = &keys[segment * kSegmentKeys];
    wrong += counts[segment] != int(std::set<unsigned>(first, first + kSegmentKeys).size());
  }
  std::printf("a set of %d bytes in each block; %d of %d counts wrong\n", int(kSetBytes), wrong,
              kSegments);
  return wrong == 0;
}

int main() { return run_on_gpu(segments); }
