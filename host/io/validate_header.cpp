#include <cstddef>

#include <keylink/device/multimap.hpp>

#include "counter/counter.hpp"
#include "immutable/packed_rows.hpp"
#include "io/validate.hpp"
#include "layouts/hashed/hashed_check.hpp"
#include "layouts/radix/radix_check.hpp"
#include "layouts/sorted/sorted_check.hpp"
#include "layouts/trie/trie_check.hpp"
#include "layouts/trie/trie_levels.hpp"
#include "multimap/pair_list.hpp"
#include "mutable/slot_plan.hpp"
#include "table/checks.hpp"

namespace keylink::host {
namespace {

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
  constexpr u32 kChosenFlags = device::kMaskedRows | device::kAssumePresent |
                               device::kInlineValues | device::kShallowTrie |
                               device::kStoredDistances;
  require((table.flags & ~kChosenFlags) ==
              (flags_of(header.key_type) | (multi ? u32{device::kMultiValues} : 0)),
          "its flags are impossible");
  require(
      !table.has(device::kShallowTrie) || is_shallow(device::read_view<device::Trie>(header.view)),
      "it is not the shallow trie that it claims to be");
  const device::LayoutId suitable = layout_for(header.key_type, encoding_of(table));
  require(table.layout == device::kHashedByUser || table.layout == suitable ||
              (encoding_of(table) == KEYLINK_ENCODING_TRIE && table.is_trie(suitable)),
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
  require(hashed || !table.has(device::kStoredDistances), "its flags are impossible");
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

void check_multimap(const Header& header) {
  const auto table = device::read_view<device::MultiMap>(header.view);
  require(encoding_of(header.common()) == KEYLINK_ENCODING_HASHED && table.map.common.keys != 0 &&
              table.item_bytes == item_bytes(header.value_type) && table.item_count <= kMaxKeys &&
              table.first_bits == std::max(bit_width(table.item_count), 1U) &&
              holds_array(header, table.items, table.item_count, table.item_bytes),
          "its items lie outside it");
}

void check_immutable(const Header& header) {
  check_types(header);
  check_stored_arrays(header);
  if (header.kind == KEYLINK_MULTI_MAP) check_multimap(header);
  switch (encoding_of(header.common())) {
    case KEYLINK_ENCODING_HASHED:
    case KEYLINK_ENCODING_PACKED:
    case KEYLINK_ENCODING_DENSE:
      check_hashed_header(header);
      break;
    case KEYLINK_ENCODING_TRIE:
      check_trie_header(header);
      break;
    case KEYLINK_ENCODING_SORTED:
      check_sorted_header(header);
      break;
    default:
      check_radix_header(header);
  }
}

/// The whole header of a table that changes follows from a few of its fields.
Header derived_header(const Header& header) {
  const device::Common table = header.common();
  if (is_mutable(header)) return MutableSpec::of(header).header(table.count);
  if (header.kind == KEYLINK_MULTI_MAP_BUILDER)
    return pair_list_header(header.key_type, header.value_type, i64(table.count));
  return counter_header(header.key_type,
                        i64{device::read_view<device::Counter>(header.view).precision},
                        table.has(device::kMaskedRows));
}

void check_derived(const Header& header) {
  Header expected{};
  try {
    expected = derived_header(header);
  } catch (const Error& error) {
    fail_as_damaged(error.what());
  }
  require(std::memcmp(&expected, &header, sizeof header) == 0, "its header contradicts itself");
}

}  // namespace

Header read_header(const void* bytes, u64 available, std::int32_t format) {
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
  const bool intact = header.checksum == header.computed_checksum();
  if (header.version > KEYLINK_FORMAT) {
    fail(KEYLINK_BAD_TABLE, "the table is ", intact ? "" : "damaged, or ", "in the newer format ",
         header.version, "; KeyLink " KEYLINK_VERSION " reads formats up to ", KEYLINK_FORMAT);
  }
  require(intact, "its header's checksum does not match");
  require(header.version == format_version_of(header) && header.bytes >= sizeof header &&
              header.bytes >> 62 == 0 && header.bytes % kArrayAlignment == 0,
          "its version or its size is impossible");
  if (header.version > u32(format)) {
    fail(KEYLINK_BAD_TABLE, "the table is in format ", header.version,
         ", but this program or KEYLINK_FORMAT asks for format ", format,
         " at most; build the table again with format ", format);
  }
  require(header.kind >= KEYLINK_INDEX && header.kind <= KEYLINK_MULTI_MAP_BUILDER,
          "its kind is unknown");
  if (!is_immutable(header)) {
    check_derived(header);
    return header;
  }
  if (header.common().has_packed_rows()) check_columns_header(header);
  check_immutable(integer_header(header));
  return header;
}

}  // namespace keylink::host
