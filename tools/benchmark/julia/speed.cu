// Times Julia's `find` kernel against the same kernel in CUDA C++: one query a thread, 2^27 queries
// from an array, 32-bit results, the median of five runs, and every result checked.
#include <algorithm>
#include <array>
#include <cstdio>
#include <keylink/device/views.hpp>

#include "launcher.hpp"

namespace julia {
namespace {

constexpr u64 kQueries = u64{1} << 27;

/// A bijection.
__device__ u64 scramble(u64 word) {
  word = (word ^ word >> 31) * 0xd6e8feb86659fd93;
  word = (word ^ word >> 29) * 0xa0761d6478bd642f;
  return word ^ word >> 32;
}

struct Spin32 {
  using Key = u32;
  static constexpr u64 kCount = 601'080'390;

  /// `below` is the binomial (bit, ones): the words with these higher bits and a 0 at `bit`.
  __device__ static Key key(u64 rank) {
    u32 word = 0;
    u32 ones = 16;
    u64 below = kCount / 2;
    for (u32 bit = 31; bit > 0; --bit) {
      if (ones > 0 && rank >= below) {
        rank -= below;
        word |= 1U << bit;
        below = below * ones-- / bit;
      } else {
        below = below * (bit - ones) / bit;
      }
    }
    return word | ones;
  }
  __device__ static Key absent(Key key, u64 i) { return key ^ 1U << i % 32; }
};

struct Shuffled64 {
  using Key = u64;
  static constexpr u64 kCount = 100'000'000;

  __device__ static Key key(u64 rank) { return scramble(rank); }
  __device__ static Key absent(Key /*key*/, u64 i) { return scramble(kCount + i); }
};

__device__ u64 thread_number() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Set>
__device__ u64 position_of_query(u64 i) {
  return scramble(~i) % Set::kCount;
}

template <class Set>
__global__ void write_keys(typename Set::Key* keys) {
  if (const u64 i = thread_number(); i < Set::kCount) keys[i] = Set::key(i);
}

template <class Set, class Key>
__global__ void write_queries(Key* queries, const Key* keys, bool hits) {
  const u64 i = thread_number();
  const Key key = keys[position_of_query<Set>(i)];
  queries[i] = hits ? key : Set::absent(key, i);
}

template <class Set>
__global__ void find_wrong(const u32* results, bool hits, u32* any) {
  const u64 i = thread_number();
  if (results[i] != (hits ? position_of_query<Set>(i) + 1 : 0)) *any = 1;
}

template <class Key>
__global__ void find_each(u32* results, const Key* queries, u64 count,
                          keylink::IndexView<Key> index) {
  if (const u64 i = thread_number(); i < count) {
    const Key query = queries[i];
    results[i] = u32(index.find(query) + 1);
  }
}

/// Lookups a nanosecond, for a `launch(results)` that answers the queries.
template <class Set, class Launch>
double checked_rate(const std::string& what, bool hits, const Launch& launch) {
  const auto results = gpu_array<u32>(kQueries);
  const auto wrong = gpu_array<u32>(1);
  check(cudaMemset(results.get(), 0xff, kQueries * sizeof(u32)));
  check(cudaMemset(wrong.get(), 0, sizeof(u32)));
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::array<float, 5> milliseconds{};
  for (float& time : milliseconds) {
    launch(results.get());  // keeps the GPU busy while the timed launch is queued
    check(cudaEventRecord(start));
    launch(results.get());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  find_wrong<Set><<<blocks_for(kQueries), kThreads>>>(results.get(), hits, wrong.get());
  check(cudaGetLastError());
  u32 any = 0;
  check(cudaMemcpy(&any, wrong.get(), sizeof any, cudaMemcpyDeviceToHost));
  if (any != 0) throw std::runtime_error(what + " gave a wrong answer");
  std::sort(milliseconds.begin(), milliseconds.end());
  return kQueries / (milliseconds[2] * 1e6);
}

template <class Set>
void compare(const std::string& name, const std::string& kernel_name, const Folders& folders) {
  using Key = typename Set::Key;
  const auto keys = gpu_array<Key>(Set::kCount);
  const auto queries = gpu_array<Key>(kQueries);
  write_keys<Set><<<blocks_for(Set::kCount), kThreads>>>(keys.get());
  const Table table({keys.get(), Set::kCount, sizeof(Key), {KEYLINK_UINT, 0, 0, sizeof(Key)}, kGpu},
                    nullptr, gpu_options());
  keylink::IndexView<Key> index{};
  index.raw = table.view;

  for (const bool hits : {true, false}) {
    write_queries<Set><<<blocks_for(kQueries), kThreads>>>(queries.get(), keys.get(), hits);
    const double reference = checked_rate<Set>(name + " in C++", hits, [&](u32* results) {
      find_each<Key><<<blocks_for(kQueries), kThreads>>>(results, queries.get(), kQueries, index);
    });
    std::printf("%-10s %-6s G/s: C++ %5.1f", name.c_str(), hits ? "hits" : "misses", reference);
    for (const std::string& folder : folders) {
      const Kernel kernel(folder, kernel_name);
      const double rate = checked_rate<Set>(name + " in " + folder, hits, [&](u32* results) {
        kernel(results, queries.get(), kQueries, table.view);
      });
      const std::string label = folder.substr(folder.rfind('/') + 1);
      std::printf(", %s %5.1f (%.2f)", label.c_str(), rate, rate / reference);
    }
    std::printf("\n");
  }
}

}  // namespace

void compare_speed(const Folders& folders) {
  compare<Spin32>("spin32", "index_find_u32_trie", folders);
  compare<Shuffled64>("shuffled64", "index_find_u64_hashed", folders);
}

}  // namespace julia
