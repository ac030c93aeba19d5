// The bucket format of the sorted layout.
#pragma once

#include <keylink/device/sorted.hpp>

#include "runtime/words.hpp"

namespace keylink::host {

/// The format for `count` keys whose last is `range` beyond their first.
device::Sorted sorted_format(u64 count, u128 range, u32 suffix_bits);

/// The most suffixes that a bucket holds without being crowded.
KEYLINK_FN u32 capacity_of(const device::Sorted& table) {
  const u32 fit = (256 - table.head_bits()) / table.suffix_bits;
  const u32 most = u32(device::ones(table.count_bits)) - 1;
  return fit < most ? fit : most;
}

/// The longest suffix, and so the fewest buckets, at which uniform keys mostly fit their bucket.
u32 uniform_suffix_bits(u64 count, u128 range, u32 word_bits);

/// The keys that would spill if they were spread at random.
u64 uniform_spills(const device::Sorted& table);

inline u64 guide_bytes(u64 count) { return (divide_up(count, device::kSortedGuideStep) + 1) * 8; }

/// With the spare word that reads may touch.
inline u64 spill_bytes(u64 spilled, u32 suffix_bits) {
  return (divide_up(spilled * suffix_bits, 64) + 1) * 8;
}

}  // namespace keylink::host
