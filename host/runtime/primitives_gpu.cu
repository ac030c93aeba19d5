#include <thrust/iterator/counting_iterator.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "runtime/gpu.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host::gpu {
namespace {

/// Runs a CUB algorithm in the context's workspace.
template <class Algorithm>
void run(Context& context, const Algorithm& algorithm) {
  const CurrentDevice current(context.device());
  std::size_t bytes = 0;
  check_cuda(algorithm(nullptr, bytes));
  check_cuda(algorithm(context.workspace(std::max<u64>(bytes, 1)), bytes));
}

template <class Value, class Key, class Count>
void sort_as(Context& context, Pairs<Key>& pairs, Count count, SortBits bits) {
  cub::DoubleBuffer<Key> keys(pairs.keys, pairs.spare_keys);
  cub::DoubleBuffer<Value> values(reinterpret_cast<Value*>(pairs.values),
                                  reinterpret_cast<Value*>(pairs.spare_values));
  run(context, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(workspace, bytes, keys, values, count, int(bits.low),
                                           int(bits.end), context.stream());
  });
  if (keys.selector != 0) std::swap(pairs.keys, pairs.spare_keys);
  if (values.selector != 0) std::swap(pairs.values, pairs.spare_values);
}

/// Joins runs as 64-bit words, since CUB scans those faster than it does a struct.
struct Join {
  __host__ __device__ u64 operator()(u64 a, u64 b) const {
    const Appended joined = Appended{u32(a), u32(a >> 32)}.then({u32(b), u32(b >> 32)});
    return u64{joined.end} << 32 | joined.count;
  }
};

}  // namespace

void sort(Context& context, Pairs<u32>& pairs, u64 count, SortBits bits) {
  if (pairs.value_words == 1) return sort_as<u32>(context, pairs, u32(count), bits);
  if (pairs.value_words == 2) return sort_as<u64>(context, pairs, u32(count), bits);
  sort_as<uint3>(context, pairs, u32(count), bits);
}

void sort(Context& context, Pairs<u64>& pairs, u64 count, SortBits bits) {
  if (pairs.value_words == 1) return sort_as<u32>(context, pairs, u32(count), bits);
  sort_as<u64>(context, pairs, count, bits);
}

void select(Context& context, const u8* flags, u64 count, u32* indices, u32* selected) {
  run(context, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(workspace, bytes, thrust::counting_iterator<u32>(0), flags,
                                      indices, selected, int(count), context.stream());
  });
}

void running_ends(Context& context, Appended* runs, u64 count) {
  auto* words = reinterpret_cast<u64*>(runs);
  run(context, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveScan(workspace, bytes, words, words, Join{}, int(count),
                                          context.stream());
  });
}

void running_sum(Context& context, u64* values, u64 count) {
  run(context, [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(workspace, bytes, values, values, int(count),
                                         context.stream());
  });
}

}  // namespace keylink::host::gpu
