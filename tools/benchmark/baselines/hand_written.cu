#include "baselines/hand_written.hpp"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include "harness/for_each.cuh"

namespace bench {
namespace {

constexpr const char* kPrefixSearch = R"(
struct Table {
  const unsigned* starts;
  const unsigned long long* keys;
  __device__ long long find(unsigned long long key) const {
    unsigned first = __ldg(starts + (key >> SHIFT));
    const unsigned end = __ldg(starts + (key >> SHIFT) + 1);
    for (unsigned last = end; first < last;) {
      const unsigned middle = (first + last) / 2;
      if (__ldg(keys + middle) < key) first = middle + 1; else last = middle;
    }
    return first < end && __ldg(keys + first) == key ? (long long)first : -1;
  }
};)";

constexpr const char* kLinTables = R"(
struct Table {
  const unsigned* starts;
  const unsigned short* ranks;
  __device__ long long find(unsigned long long key) const {
    return __ldg(starts + (key >> SHIFT)) + __ldg(ranks + (key & ((1U << SHIFT) - 1)));
  }
};)";

int key_bits(const Buffer<u64>& keys) { return 64 - __builtin_clzll(keys.read(keys.size() - 1)); }

/// The position of the first key with each value of `key >> shift`, and then their number.
Buffer<u32> prefix_starts(const Buffer<u64>& keys, int shift) {
  const u64 prefixes = u64{1} << (key_bits(keys) - shift);
  Buffer<u32> starts(prefixes + 1);
  for_each(prefixes + 1, [=, out = starts.data(), first = keys.data(),
                          count = keys.size()] __device__(u64 prefix) {
    out[prefix] =
        u32(prefix == prefixes
                ? count
                : thrust::lower_bound(thrust::seq, first, first + count, prefix << shift) - first);
  });
  return starts;
}

Finder finder_of(const char* name, const char* source, int shift, const void* starts,
                 const void* second) {
  return {name,
          "#define SHIFT " + std::to_string(shift) + source,
          {{reinterpret_cast<u64>(starts), reinterpret_cast<u64>(second)}}};
}

}  // namespace

HandWritten prefix_search(const Buffer<u64>& keys, int top_bits) {
  const int shift = key_bits(keys) - top_bits;
  HandWritten result;
  const u32* starts = result.arrays.emplace_back(prefix_starts(keys, shift)).data();
  result.finder = finder_of("prefix search", kPrefixSearch, shift, starts, keys.data());
  return result;
}

HandWritten lin_tables(const Buffer<u64>& keys, int low_bits) {
  HandWritten result;
  const u32* starts = result.arrays.emplace_back(prefix_starts(keys, low_bits)).data();
  auto* ranks = reinterpret_cast<unsigned short*>(
      result.arrays.emplace_back(u64{1} << (low_bits - 1)).data());
  for_each(keys.size(), [=, key = keys.data()] __device__(u64 i) {
    ranks[key[i] & ((u64{1} << low_bits) - 1)] =
        static_cast<unsigned short>(i - starts[key[i] >> low_bits]);
  });
  result.finder = finder_of("Lin tables", kLinTables, low_bits, starts, ranks);
  return result;
}

}  // namespace bench
