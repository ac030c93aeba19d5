#include "mutable/single_key.hpp"

#include <cstring>

#include "mutable/slot_bulk.hpp"
#include "mutable/slot_growth.hpp"

namespace keylink::host {
namespace {

using device::Mutable;

bool is_one_host_item(const keylink_array& array) {
  return array.count == 1 && array.device.type == KEYLINK_DEVICE_CPU && array.data != nullptr;
}

bool is_absent_or_one(const keylink_array* array, keylink_dtype type) {
  return array == nullptr || (is_one_host_item(*array) && type.bytes != 0 &&
                              std::memcmp(&array->dtype, &type, sizeof type) == 0);
}

bool is_single_key(const keylink_table& table, const keylink_batch& batch) {
  const Header& header = table.header;
  return batch.keys != nullptr && is_absent_or_one(batch.keys, header.key_type) &&
         batch.mask == nullptr && batch.stream == nullptr && !table.device.is_cuda() &&
         header.common().layout == device::kMutable &&
         is_absent_or_one(batch.values, header.value_type) &&
         is_absent_or_one(batch.results, header.value_type) &&
         (is_absent_or_one(batch.outcomes, dtype_of<u8>()) ||
          is_absent_or_one(batch.outcomes, dtype_of<bool>()));
}

/// The first item's bytes, in a word of zeros. A copy of a constant length is one instruction.
u128 read_item(const keylink_array& array) {
  u128 bits{};
  const std::size_t bytes = item_bytes(array.dtype);
  if (bytes == sizeof(u64)) {
    std::memcpy(&bits.low, array.data, sizeof(u64));
  } else {
    std::memcpy(&bits, array.data, bytes);
  }
  return bits;
}

void write_item(const keylink_array* array, u64 bits) {
  if (array != nullptr) std::memcpy(array->data, &bits, item_bytes(array->dtype));
}

}  // namespace

bool update_single_key(keylink_table& table, Op op, const keylink_batch& batch) {
  if (!is_single_key(table, batch)) return false;
  const bool grows = table.growth.factor != 0;
  const bool lacks_value =
      table.header.kind == KEYLINK_HASH_MAP && op != Op::number && batch.values == nullptr;
  if (lacks_value || (grows && table.occupancy.used == kNone)) return false;
  check_op(table, op);

  const auto slots = table.view<Mutable>();
  const device::Entry key = slots.entry(read_item(*batch.keys));
  const u64 value = batch.values != nullptr ? read_item(*batch.values).low : 0;
  const device::Update done = slots.update(key, device::SameBits{key.key}, value, op);
  if (grows && done.status == Status::full) return false;
  write_item(batch.outcomes, u64(done.status));
  if (done.status != Status::full) write_item(batch.results, done.value);

  if (!grows) {
    table.occupancy.used = kNone;
  } else if (record_updates(table, 1, u64{done.status == Status::inserted})) {
    Context context = context_of(table, nullptr);
    make_room(context, table, false);
  }
  return true;
}

bool erase_single_key(keylink_table& table, const keylink_batch& batch) {
  if (!is_single_key(table, batch)) return false;
  const auto slots = table.view<Mutable>();
  const device::Entry key = slots.entry(read_item(*batch.keys));
  const bool erased = slots.erase(key, device::SameBits{key.key});
  write_item(batch.outcomes, u64{erased});
  if (erased && record_erases(table, 1)) purge(context_of(table, nullptr), table);
  return true;
}

bool look_up_single_key(const keylink_table& table, const keylink_batch& batch) {
  if (!is_single_key(table, batch)) return false;
  const auto slots = table.view<Mutable>();
  const device::Entry key = slots.entry(read_item(*batch.keys));
  const Mutable::Found found = slots.find(key, device::SameBits{key.key}, false);
  write_item(batch.outcomes, u64{found.slot != 0});
  if (found.slot != 0) write_item(batch.results, found.value);
  return true;
}

}  // namespace keylink::host
