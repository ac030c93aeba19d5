#include <keylink/device/counter.hpp>
#include <keylink/device/mutable.hpp>

#include "io/validate.hpp"
#include "layouts/sorted/sorted_plan.hpp"
#include "layouts/trie/trie_levels.hpp"
#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

template <class Predicate>
void reject_if_any(Context& context, u64 count, const char* fault, const Predicate& is_bad) {
  if (find_first(context, count, is_bad) != kNone) fail_as_damaged(fault);
}

template <u32 Slots>
KEYLINK_FN bool has_position_beyond(const device::Sector& bucket, u32 payload_bits, u64 count) {
  bool beyond = false;
  for (u32 slot = 0; slot < Slots; ++slot) {
    beyond |=
        (device::SlotFormat<Slots>::low_in(bucket, slot) & device::ones(payload_bits)) >= count;
  }
  return beyond;
}

void check_hashed(Context& context, const device::Hashed& table) {
  if (table.common.has(device::kInlineValues)) return;
  const u64 count = table.common.count;
  const char* fault = "it holds a position beyond its keys";
  reject_if_any(context, table.buckets, fault, [=] KEYLINK_LAMBDA(u64 index) {
    const device::Sector bucket = device::load_sector(table.bucket_address(u32(index)));
    if ((device::control_of(bucket) & device::kEmpty) != 0) return false;
    return table.slots == 7   ? has_position_beyond<7>(bucket, table.payload_bits, count)
           : table.slots == 6 ? has_position_beyond<6>(bucket, table.payload_bits, count)
           : table.slots == 3 ? has_position_beyond<3>(bucket, table.payload_bits, count)
                              : has_position_beyond<2>(bucket, table.payload_bits, count);
  });
  reject_if_any(context, table.spill_end, fault, [=] KEYLINK_LAMBDA(u64 entry) {
    return device::load<u128>(table.spill_address(entry)).high >= count;
  });
}

KEYLINK_FN u64 first_of(const device::Sorted& table, u64 index) {
  return index < table.buckets ? table.first_position(table.bucket(index)) : table.common.count;
}

void check_sorted(Context& context, const device::Sorted& table, u64 spilled) {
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

/// An insert would wait for ever on a busy slot.
void check_slots(Context& context, const device::Mutable& table) {
  reject_if_any(
      context, table.slot_count(), "a slot was being written",
      [=] KEYLINK_LAMBDA(u64 slot) { return table.contents(slot).marker == device::kBusy; });
}

void check_registers(Context& context, const device::Counter& counter) {
  const auto* registers = reinterpret_cast<const u8*>(counter.registers());
  reject_if_any(context, u64{1} << counter.precision, "a register is beyond the hash's width",
                [=] KEYLINK_LAMBDA(u64 i) { return registers[i] > 65 - counter.precision; });
}

/// Bottom up, since each level's checks walk the levels below it.
void check_trie(Context& context, const device::Trie& trie, const Header& header) {
  const TrieLevels levels(trie, header);
  for (u32 level = levels.count; level-- != 0;) {
    const u64 first = levels[level].begin;
    const u64 entries = levels[level].end - first;
    reject_if_any(context, level + 1 < levels.count ? entries : 0,
                  "an entry leads outside its level", [=] KEYLINK_LAMBDA(u64 i) {
                    const u64 child = levels.child(level, first + i);
                    return child < levels[level + 1].begin || child >= levels[level + 1].end;
                  });
    reject_if_any(context, entries, "its counts do not add up", [=] KEYLINK_LAMBDA(u64 i) {
      const u64 digit = i & levels[level].mask();
      const u64 through = levels.through(level, first + i);
      if (digit == 0 && levels.before(level, first + i) != 0) return true;
      if (digit != levels[level].mask()) return through != levels.before(level, first + i + 1);
      return level == 0 ? through != trie.common.count : through >> 32 != 0;
    });
    reject_if_any(context, entries, "its guide misleads", [=] KEYLINK_LAMBDA(u64 i) {
      return trie.guide_word(u32(first + i), levels[level].narrow) !=
             levels.guide_word(level, first + i);
    });
  }
}

}  // namespace

void check_arrays(Context& context, const keylink_table& table) {
  if (is_mutable(table.header)) return check_slots(context, table.view<device::Mutable>());
  if (!is_immutable(table.header)) return check_registers(context, table.view<device::Counter>());
  const std::int32_t layout = layout_of(table.header.common());
  if (layout == KEYLINK_LAYOUT_HASHED) check_hashed(context, table.view<device::Hashed>());
  if (layout == KEYLINK_LAYOUT_SORTED) {
    check_sorted(context, table.view<device::Sorted>(), table.header.spilled);
  }
  if (layout == KEYLINK_LAYOUT_TRIE) check_trie(context, table.view<device::Trie>(), table.header);
}

}  // namespace keylink::host
