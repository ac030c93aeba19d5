#include "layouts/sorted/sorted_plan.hpp"

#include <algorithm>
#include <cmath>

namespace keylink::host {

device::Sorted sorted_format(u64 count, u128 range, u32 suffix_bits) {
  device::Sorted table{};
  table.buckets = count == 0 ? 0 : (range >> suffix_bits).low + 1;
  table.suffix_bits = suffix_bits;
  table.position_bits = std::max(bit_width(count), 1U);
  table.count_bits = 8;
  table.count_bits = std::min(bit_width(u64{capacity_of(table)} + 2), 8U);
  table.kept = std::min((256 - table.kept_start()) / suffix_bits, capacity_of(table));
  return table;
}

u32 uniform_suffix_bits(u64 count, u128 range, u32 word_bits) {
  u32 bits = std::clamp(bit_width(range), 1U, word_bits - 1);
  for (; bits > 1; --bits) {
    const device::Sorted table = sorted_format(count, range, bits);
    // The buckets are filled to 0.9 at most. One that fits a single suffix counts as fitting two:
    // such long suffixes may spill more, or else most buckets would be empty.
    if (10 * count <= 9 * table.buckets * std::max(capacity_of(table), 2U)) break;
  }
  return bits;
}

u64 uniform_spills(const device::Sorted& table) {
  if (table.buckets == 0) return 0;
  // A bucket's keys follow a Poisson distribution, which is negligible beyond `most`.
  const double mean = double(table.common.count) / double(table.buckets);
  const u32 most = 4 * capacity_of(table) + 16;
  double chance = std::exp(-mean);
  double spills = 0;
  for (u32 keys = 1; keys <= most; ++keys) {
    chance *= mean / keys;
    if (keys > capacity_of(table)) spills += chance * (keys - table.kept);
  }
  return u64(spills * double(table.buckets));
}

}  // namespace keylink::host
