#include "layouts/hashed/hashed_check.hpp"

#include <keylink/device/packed.hpp>

#include "table/checks.hpp"

namespace keylink::host {
namespace {

template <u32 Slots>
KEYLINK_FN bool has_position_beyond(const device::Sector& bucket, u32 payload_bits, u64 count) {
  bool beyond = false;
  for (u32 slot = 0; slot < Slots; ++slot) {
    beyond |=
        (device::SlotFormat<Slots>::low_in(bucket, slot) & device::ones(payload_bits)) >= count;
  }
  return beyond;
}

}  // namespace

void check_hashed_header(const Header& header) {
  const auto packed = device::read_view<device::Packed>(header.view);
  const device::Hashed& table = packed.table;
  const std::int32_t encoding = encoding_of(table.common);
  const bool is_packed = encoding != KEYLINK_ENCODING_HASHED;
  require(!is_packed || (packed.key_bits - 1 < 64 && table.common.keys == 0),
          "its keys' range is impossible");
  require(!table.common.has(device::kStoredDistances) ||
              (is_packed && holds_array(header, packed.distances, table.common.count,
                                        device::distance_bytes(packed.key_bits))),
          "its keys lie outside it");
  if (encoding == KEYLINK_ENCODING_DENSE) {
    return require(holds_array(header, sizeof header, table.buckets, 4) &&
                       !table.common.has(device::kInlineValues),
                   "its positions lie outside it");
  }
  const u32 low_bits = table.slots == 2 || table.slots == 3 ? 64 : 32;
  require(
      (low_bits == 64 || table.slots == 6 || table.slots == 7 || (table.slots == 5 && is_packed)) &&
          table.payload_bits - 1 < low_bits,
      "its slot format is unknown");
  require(table.buckets != 0 && table.buckets % 2 == 0 &&
              holds_array(header, sizeof header, table.buckets, 32) &&
              holds_array(header, table.spill, table.spill_end, 16),
          "its buckets lie outside it");
}

void check_hashed_arrays(Context& context, const keylink_table& loaded) {
  const auto table = loaded.view<device::Hashed>();
  if (table.common.has(device::kInlineValues)) return;
  const u64 count = table.common.count;
  const char* fault = "it holds a position beyond its keys";
  if (encoding_of(table.common) == KEYLINK_ENCODING_DENSE) {
    const auto dense = loaded.view<device::Packed>();
    return reject_if_any(context, table.buckets, fault, [=] KEYLINK_LAMBDA(u64 distance) {
      return dense.find_dense(distance).position() >= i64(count);
    });
  }
  reject_if_any(context, table.buckets, fault, [=] KEYLINK_LAMBDA(u64 index) {
    const device::Sector bucket = device::load_sector(table.bucket_address(u32(index)));
    if ((device::control_of(bucket) & device::kEmpty) != 0) return false;
    return table.slots == 7   ? has_position_beyond<7>(bucket, table.payload_bits, count)
           : table.slots == 6 ? has_position_beyond<6>(bucket, table.payload_bits, count)
           : table.slots == 5 ? has_position_beyond<5>(bucket, table.payload_bits, count)
           : table.slots == 3 ? has_position_beyond<3>(bucket, table.payload_bits, count)
                              : has_position_beyond<2>(bucket, table.payload_bits, count);
  });
  reject_if_any(context, table.spill_end, fault, [=] KEYLINK_LAMBDA(u64 entry) {
    return device::load<u128>(table.spill_address(entry)).high >= count;
  });
}

}  // namespace keylink::host
