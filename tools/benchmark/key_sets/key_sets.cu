#include "key_sets/key_sets.hpp"

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "harness/for_each.cuh"
#include "key_sets/algorithms.cuh"

namespace bench {

template <class Key>
Buffer<Key> sort(Buffer<Key> keys) {
  Buffer<Key> other(keys.size());
  cub::DoubleBuffer<Key> both(keys.data(), other.data());
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, both, u32(keys.size()));
  });
  return std::move(both.Current() == keys.data() ? keys : other);
}

template <class Key>
Buffer<Key> shuffled_keys(u64 count, u64 first) {
  Buffer<Key> keys(count);
  Key* out = keys.data();
  for_each(count, [=] __device__(u64 i) { out[i] = shuffled_key<Key>(first + i); });
  return keys;
}

template <class Key>
Buffer<Key> sorted_keys(u64 count) {
  return sort(shuffled_keys<Key>(count));
}

Buffer<u64> sorted_slice(u64 slice, u64 count) {
  constexpr int kLowBits = 64 - kSliceBits;
  Buffer<u64> keys(count);
  u64* out = keys.data();
  for_each(count, [=] __device__(u64 i) {
    out[i] = slice << kLowBits | scramble(slice * count + i, kLowBits);
  });
  return sort(std::move(keys));
}

template <class Key>
Buffer<Key> sector_keys(Sector sector, u64 first, u64 count) {
  const std::vector<u64> table = sector.count_table();
  const Buffer<u64> on_gpu(table.size());
  u64* ways = on_gpu.data();
  check(cudaMemcpy(ways, table.data(), table.size() * sizeof(u64), cudaMemcpyHostToDevice));
  Buffer<Key> keys(count);
  Key* out = keys.data();
  for_each(count, [=] __device__(u64 i) { out[i] = sector.word<Key>(ways, first + i); });
  return keys;
}

Buffer<u64> representatives(Symmetry symmetry, u64 count) {
  constexpr u64 kChunk = u64{1} << 27;
  const Sector sector = symmetry.candidates();
  const u64 candidates = sector.count_table().back();
  Buffer<u64> states(count + kChunk);
  const Buffer<u64> selected(1);
  u64 found = 0;
  for (u64 first = 0; first < candidates && found <= count; first += kChunk) {
    const auto chunk = sector_keys<u64>(sector, first, std::min(kChunk, candidates - first));
    with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::If(scratch, bytes, chunk.data(), states.data() + found,
                                   selected.data(), int(chunk.size()), symmetry);
    });
    found += selected.read(0);
  }
  if (found != count) throw std::logic_error("generated " + std::to_string(found) + " states");
  states.truncate(count);
  return states;
}

template Buffer<u64> sort(Buffer<u64>);
template Buffer<u32> shuffled_keys(u64, u64);
template Buffer<u64> shuffled_keys(u64, u64);
template Buffer<u128> shuffled_keys(u64, u64);
template Buffer<Row12> shuffled_keys(u64, u64);
template Buffer<u32> sorted_keys(u64);
template Buffer<u64> sorted_keys(u64);
template Buffer<u64> sector_keys(Sector, u64, u64);
template Buffer<u128> sector_keys(Sector, u64, u64);

}  // namespace bench
