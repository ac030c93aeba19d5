#include "c_api/info.hpp"

#include <algorithm>

#include <keylink/device/counter.hpp>

#include "io/saved.hpp"
#include "layouts/trie/trie_levels.hpp"

namespace keylink::host {

keylink_info describe(const keylink_table& table) {
  const Header& header = table.header;
  const device::Common common = header.common();
  keylink_info info{};
  info.kind = std::int32_t(header.kind);

  info.block = table.block;
  info.bytes = header.bytes;
  info.saved_bytes = saved_bytes(header);
  info.device = table.device;
  info.key_type = header.key_type;
  info.value_type = header.value_type;
  info.format_version = header.version;
  if (header.kind == KEYLINK_DISTINCT_COUNTER)
    info.precision = u8(table.view<device::Counter>().precision);
  if (header.kind == KEYLINK_MULTI_MAP_BUILDER) info.capacity = i64(common.count);
  if (!is_searchable(header)) return info;
  info.layout = layout_of(common);
  info.encoding = encoding_of(common);
  (is_mutable(header) ? info.capacity : info.count) = i64(common.count);
  info.has_keys = u8(common.has_keys());
  info.assume_present = u8(common.has(device::kAssumePresent));
  info.user_hashed =
      u8(common.layout == device::kHashedByUser || common.layout == device::kMutableByUser);

  info.reads_per_lookup = 1 + double(header.spill_reads) / double(std::max<u64>(common.count, 1));
  if (info.layout == KEYLINK_LAYOUT_TRIE) {
    const Strides strides = format_of(table.view<device::Trie>()).strides;
    std::remove_copy(strides.begin(), strides.end(), info.strides, 0U);
    info.reads_per_lookup = double(strides.size());
  }
  if (confirms_rows(common)) ++info.reads_per_lookup;
  if (common.has(device::kMultiValues)) ++info.reads_per_lookup;
  if (common.values != 0) ++info.reads_per_lookup;
  return info;
}

}  // namespace keylink::host
