#include "layouts/sorted/sorted_check.hpp"

#include <keylink/device/sorted.hpp>

#include "layouts/sorted/sorted_plan.hpp"
#include "table/checks.hpp"

namespace keylink::host {
namespace {

KEYLINK_FN u64 first_of(const device::Sorted& table, u64 index) {
  return index < table.buckets ? table.first_position(table.bucket(index)) : table.common.count;
}

}  // namespace

void check_sorted_header(const Header& header) {
  const u32 word_bits = word_bits_of(header);
  const auto table = device::read_view<device::Sorted>(header.view);
  const u64 count = table.common.count;
  require(table.suffix_bits - 1 < word_bits - 1 && table.count_bits - 1 < 8 &&
              table.position_bits == std::max(bit_width(count), 1U) &&
              table.kept_start() + u64{table.kept} * table.suffix_bits <= 256,
          "its bucket format is impossible");
  require((table.buckets == 0) == (count == 0) &&
              holds_array(header, sizeof header, table.buckets, 32) &&
              table.spill >= sizeof header + 32 * table.buckets &&
              holds_array(header, table.spill, spill_bytes(header.spilled, table.suffix_bits), 1) &&
              holds_array(header, table.guide, guide_bytes(count), 1),
          "its buckets lie outside it");
}

void check_sorted_arrays(Context& context, const keylink_table& loaded) {
  const auto table = loaded.view<device::Sorted>();
  const u64 spilled = loaded.header.spilled;
  reject_if_any(context, table.buckets, "its buckets do not add up", [=] KEYLINK_LAMBDA(u64 index) {
    const auto bucket = table.bucket(index);
    const u64 begin = bucket.crowded ? table.spill_begin(bucket) : 0;
    const u64 end = bucket.crowded ? table.spill_end(bucket) : 0;
    const u64 first = table.first_position(bucket);
    return bucket.start + bucket.count * table.suffix_bits > 256 ||
           (bucket.crowded && begin >= end) || end > spilled || (index == 0 && first != 0) ||
           first + bucket.count + (end - begin) != first_of(table, index + 1);
  });
  const u64 words = table.buckets == 0 ? 0 : guide_bytes(table.common.count) / 8;
  reject_if_any(context, words, "its guide misleads", [=] KEYLINK_LAMBDA(u64 word) {
    const auto index = device::load<u64>(table.common.address + table.guide + 8 * word);
    const u64 position = word * device::kSortedGuideStep;
    if (position >= table.common.count) return index != table.buckets - 1;
    return index >= table.buckets || position < first_of(table, index) ||
           position >= first_of(table, index + 1);
  });
}

}  // namespace keylink::host
