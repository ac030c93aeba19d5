#include <cstddef>
#include <numeric>

#include <keylink/device/multimap.hpp>

#include "counter/counter.hpp"
#include "io/validate.hpp"
#include "layouts/sorted/sorted_plan.hpp"
#include "layouts/trie/trie_levels.hpp"
#include "mutable/slot_plan.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) fail_as_damaged(fault);
}

bool holds_array(const Header& header, u64 offset, u64 count, u64 bytes_each) {
  return offset >= sizeof header && offset % kArrayAlignment == 0 && offset <= header.bytes &&
         count <= (header.bytes - offset) / bytes_each;
}

void check_types(const Header& header) {
  const device::Common table = header.common();
  const bool map = header.kind != KEYLINK_INDEX;
  const bool multi = header.kind == KEYLINK_MULTI_MAP;
  try {
    check_key_type(header.key_type, "its keys");
    if (map) check_type(header.value_type, "its values");
  } catch (const Error& error) {
    fail_as_damaged(error.what());
  }
  require(header.key_type.big_endian == 0 && header.value_type.big_endian == 0 &&
              table.key_bytes == item_bytes(header.key_type) &&
              table.value_bytes == (multi ? 8 : item_bytes(header.value_type)) &&
              map == (table.value_bytes != 0),
          "its types disagree with their sizes");
  constexpr u32 kChosenFlags =
      device::kMaskedRows | device::kAssumePresent | device::kInlineValues | device::kShallowTrie;
  require((table.flags & ~kChosenFlags) ==
              (flags_of(header.key_type) | (multi ? u32{device::kMultiValues} : 0)),
          "its flags are impossible");
  require(
      !table.has(device::kShallowTrie) || is_shallow(device::read_view<device::Trie>(header.view)),
      "it is not the shallow trie that it claims to be");
  require(table.layout == device::kHashedByUser ||
              table.layout == layout_for(header.key_type, layout_of(table)),
          "its layout does not suit its keys");
}

void check_stored_arrays(const Header& header) {
  const device::Common table = header.common();
  const bool hashed = layout_of(table) == KEYLINK_LAYOUT_HASHED;
  const bool masked = table.has(device::kMaskedRows);
  const bool confirms = confirms_rows(table);
  const u64 key_bytes = device::stored_key_bytes(table.key_bytes);
  require(table.count <= kMaxKeys && header.spilled <= table.count, "it has too many keys");
  if (table.keys != 0 || masked || confirms) {
    require(hashed && holds_array(header, table.keys, table.count, key_bytes) &&
                (!masked || table.keys >= sizeof header + key_bytes),
            "its keys lie outside it");
  }
  if (table.has(device::kInlineValues)) {
    require(hashed && !confirms && table.values == 0 && table.value_bytes - 1 < 8,
            "its values cannot be inline");
  } else if (table.value_bytes != 0) {
    require(holds_array(header, table.values, table.count,
                        device::stored_value_bytes(table.value_bytes)),
            "its values lie outside it");
  } else {
    require(table.values == 0, "it is an index with values");
  }
}

void check_hashed(const Header& header) {
  const auto table = device::read_view<device::Hashed>(header.view);
  const u32 low_bits = table.slots == 2 || table.slots == 3 ? 64 : 32;
  require(
      (low_bits == 64 || table.slots == 6 || table.slots == 7) && table.payload_bits - 1 < low_bits,
      "its slot format is unknown");
  require(table.buckets != 0 && table.buckets % 2 == 0 &&
              holds_array(header, sizeof header, table.buckets, 32) &&
              holds_array(header, table.spill, table.spill_end, 16),
          "its buckets lie outside it");
}

void check_multimap(const Header& header) {
  const auto table = device::read_view<device::MultiMap>(header.view);
  require(layout_of(header.common()) == KEYLINK_LAYOUT_HASHED && table.map.common.keys != 0 &&
              table.item_bytes == item_bytes(header.value_type) && table.item_count <= kMaxKeys &&
              table.first_bits == std::max(bit_width(table.item_count), 1U) &&
              holds_array(header, table.items, table.item_count, table.item_bytes),
          "its items lie outside it");
}

/// The whole header of a table that changes follows from a few of its fields.
void check_derived(const Header& header) {
  Header expected{};
  try {
    expected = is_mutable(header)
                   ? MutableSpec::of(header).header(header.common().count)
                   : counter_header(header.key_type,
                                    i64{device::read_view<device::Counter>(header.view).precision},
                                    header.common().has(device::kMaskedRows));
  } catch (const Error& error) {
    fail_as_damaged(error.what());
  }
  require(std::memcmp(&expected, &header, sizeof header) == 0, "its header contradicts itself");
}

void check_sorted(const Header& header, u32 word_bits) {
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

void check_trie(const Header& header, u32 word_bits) {
  const auto trie = device::read_view<device::Trie>(header.view);
  const TrieFormat format = format_of(trie);
  const Strides& strides = format.strides;
  require(strides.size() <= KEYLINK_MAX_LEVELS && format.child_bits < 32 &&
              *std::max_element(strides.begin(), strides.end()) <= kMostStride &&
              std::accumulate(strides.begin(), strides.end(), device::kLeafBits) <= word_bits,
          "its strides are impossible");
  device::Trie rebuilt = trie;
  set_format(rebuilt, format);
  require(std::memcmp(&rebuilt, &trie, sizeof trie) == 0 && trie.root_shift < word_bits,
          "its shifts disagree with its strides");
  const TrieLevels levels(trie, header);
  require(levels[0].begin == trie.root && levels[0].end == levels[0].begin + levels[0].mask() + 1,
          "its root has the wrong size");
  for (u32 level = 1; level < levels.count; ++level) {
    require(
        levels[level].begin < levels[level].end && (levels[level].end & levels[level].mask()) == 0,
        "a level does not hold whole nodes");
  }
  require(holds_array(header, sizeof header, levels[0].end, 8) &&
              holds_array(header, trie.guide, levels[0].end, 4),
          "its levels lie outside it");
}

}  // namespace

void fail_as_damaged(const char* fault) {
  fail(KEYLINK_BAD_TABLE, "the table is damaged: ", fault);
}

Header read_header(const void* bytes, u64 available) {
  if (available == 0) fail(KEYLINK_BAD_TABLE, "this is not a KeyLink table: it is empty");
  if (std::memcmp(bytes, &kMagic, std::min(available, u64{sizeof kMagic})) != 0) {
    fail(KEYLINK_BAD_TABLE, "this is not a KeyLink table, or its first bytes are damaged");
  }
  Header header{};
  if (available < sizeof header) {
    fail(KEYLINK_BAD_TABLE, "the table is truncated: it ends at byte ", available,
         " of its header");
  }
  std::memcpy(&header, bytes, sizeof header);
  const bool intact = header.checksum == checksum(&header, offsetof(Header, checksum));
  if (header.version > kFormatVersion) {
    fail(KEYLINK_BAD_TABLE, "the table is ", intact ? "" : "damaged, or ", "in the newer format ",
         header.version, "; KeyLink " KEYLINK_VERSION " reads formats up to ", kFormatVersion);
  }
  require(intact, "its header's checksum does not match");
  require(header.version != 0 && header.bytes >= sizeof header && header.bytes >> 62 == 0 &&
              header.bytes % kArrayAlignment == 0,
          "its version or its size is impossible");
  require(header.kind >= KEYLINK_INDEX && header.kind <= KEYLINK_DISTINCT_COUNTER,
          "its kind is unknown");
  if (!is_immutable(header)) {
    check_derived(header);
    return header;
  }
  check_types(header);
  check_stored_arrays(header);
  if (header.kind == KEYLINK_MULTI_MAP) check_multimap(header);
  const u32 word_bits = header.key_type.bytes == 16 ? 128 : 64;
  const std::int32_t layout = layout_of(header.common());
  if (layout == KEYLINK_LAYOUT_HASHED) check_hashed(header);
  if (layout == KEYLINK_LAYOUT_SORTED) check_sorted(header, word_bits);
  if (layout == KEYLINK_LAYOUT_TRIE) check_trie(header, word_bits);
  return header;
}

}  // namespace keylink::host
