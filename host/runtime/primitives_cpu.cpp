// Thrust's OpenMP sort and copy_if take temporary arrays that neither the caller's allocator nor
// the scratch limit would see. These work in the room that they are given.
#include <omp.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "runtime/primitives.hpp"

namespace keylink::host::cpu {
namespace {

u64 parts_for(u64 count) { return count < kLeastParallel ? 1 : omp_get_max_threads(); }

/// Runs `apply(part, begin, end)` on equal parts of a range.
template <class Function>
void for_parts(u64 parts, u64 count, const Function& apply) {
#pragma omp parallel for schedule(static) if (parts > 1)
  for (u64 part = 0; part < parts; ++part) {
    apply(part, count * part / parts, count * (part + 1) / parts);
  }
}

template <u32 Words, class Key>
void radix_sort(const Context& context, Pairs<Key>& pairs, u64 count, SortBits bits) {
  const u64 parts = parts_for(count);
  std::vector<std::array<u64, 256>> next(parts);
  for (u32 shift = bits.low; shift < bits.end; shift += 8) {
    context.poll();
    const Pairs<Key> arrays = pairs;
    for_parts(parts, count, [&](u64 part, u64 begin, u64 end) {
      next[part] = {};
      for (u64 i = begin; i < end; ++i) ++next[part][u8(arrays.keys[i] >> shift)];
    });
    u64 total = 0;
    for (u32 digit = 0; digit < 256; ++digit) {
      for (auto& of_part : next) total += std::exchange(of_part[digit], total);
    }
    for_parts(parts, count, [&](u64 part, u64 begin, u64 end) {
      auto cursor = next[part];
      for (u64 i = begin; i < end; ++i) {
        const u64 to = cursor[u8(arrays.keys[i] >> shift)]++;
        arrays.spare_keys[to] = arrays.keys[i];
        for (u32 word = 0; word < Words; ++word) {
          arrays.spare_values[to * Words + word] = arrays.values[i * Words + word];
        }
      }
    });
    std::swap(pairs.keys, pairs.spare_keys);
    std::swap(pairs.values, pairs.spare_values);
  }
}

}  // namespace

void sort(Context& context, Pairs<u32>& pairs, u64 count, SortBits bits) {
  if (pairs.value_words == 1) return radix_sort<1>(context, pairs, count, bits);
  if (pairs.value_words == 2) return radix_sort<2>(context, pairs, count, bits);
  radix_sort<3>(context, pairs, count, bits);
}

void sort(Context& context, Pairs<u64>& pairs, u64 count, SortBits bits) {
  if (pairs.value_words == 1) return radix_sort<1>(context, pairs, count, bits);
  radix_sort<2>(context, pairs, count, bits);
}

void select(Context& /*context*/, const u8* flags, u64 count, u32* indices, u32* selected) {
  const u64 parts = parts_for(count);
  std::vector<u64> before(parts + 1);
  for_parts(parts, count, [&](u64 part, u64 begin, u64 end) {
    before[part + 1] = end - begin - std::count(flags + begin, flags + end, u8{0});
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  for_parts(parts, count, [&](u64 part, u64 begin, u64 /*end*/) {
    // Every index is written, and kept only if flagged, which spares a branch that cannot be
    // guessed.
    const u64 last = before[part + 1];
    for (u64 i = begin, to = before[part]; to < last; ++i) {
      indices[to] = u32(i);
      to += u64(flags[i] != 0);
    }
  });
  *selected = u32(before.back());
}

void running_ends(Context& /*context*/, Appended* runs, u64 count) {
  std::partial_sum(runs, runs + count, runs, [](Appended a, Appended b) { return a.then(b); });
}

void running_sum(Context& /*context*/, u64* values, u64 count) {
  std::partial_sum(values, values + count, values);
}

}  // namespace keylink::host::cpu
