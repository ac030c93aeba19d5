#include "layouts/radix/radix_plan.hpp"

namespace keylink::host {

template <class Word>
std::optional<device::Radix> root_for(const OrderedInput<Word>& input, u32 levels, Gap gap) {
  device::Radix table{};
  table.common.count = input.contents.count;
  table.flip = input.flip;
  table.root_shift = levels * device::kDigitBits;
  table.gap_at = gap.at;
  table.gap_bits = gap.bits;
  const u128 least = device::to_word<u128>(input.least);
  u128 first = table.digits_of(least) >> table.root_shift;
  const u128 last = table.digits_of(device::to_word<u128>(input.greatest)) >> table.root_shift;
  // A root that begins at 0 saves specialised code a subtraction, which is worth an eighth more.
  if (first < last >> 3) first = {};
  if (!(last - first < u128{kMostRadixItems, 0})) return std::nullopt;
  // `least` has the keys' own bits in the gap, so that a borrow passes through it.
  const u128 origin = first << table.root_shift;
  const auto below = [](u128 word, u32 bit) { return word ^ word >> bit << bit; };
  table.least = origin >> gap.at << (gap.at + gap.bits) |
                below(least >> gap.at, gap.bits) << gap.at | below(origin, gap.at);
  table.roots = table.entries = u32((last - first).low + 1);
  return table;
}

std::optional<RadixPlan> plan_entries(device::Radix table, const std::vector<u64>& sizes,
                                      u64 most_entries) {
  std::vector<u64> level_begin(table.levels() + 1);
  u64 entries = table.roots;
  for (u32 level = table.levels() - 1; level != 0; --level) {
    level_begin[level] = entries;
    entries += sizes[level];
  }
  if (entries > most_entries) return std::nullopt;
  table.entries = u32(entries);
  return RadixPlan{table, level_begin, 8 * entries};
}

template std::optional<device::Radix> root_for(const OrderedInput<u64>&, u32, Gap);
template std::optional<device::Radix> root_for(const OrderedInput<u128>&, u32, Gap);

}  // namespace keylink::host
