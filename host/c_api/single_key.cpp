#include "c_api/single_key.hpp"

#include <cstring>

#include <keylink/device/counter.hpp>
#include <keylink/device/multimap.hpp>

#include "immutable/bulk.hpp"
#include "mutable/slot_bulk.hpp"
#include "mutable/slot_growth.hpp"

namespace keylink::host {
namespace {

using device::Mutable;

/// Whether the array is one item of this type in host memory.
bool is_one(const keylink_array* array, keylink_dtype type) {
  return array != nullptr && array->count == 1 && array->device.type == KEYLINK_DEVICE_CPU &&
         array->data != nullptr && type.bytes != 0 &&
         std::memcmp(&array->dtype, &type, sizeof type) == 0;
}

bool is_one_flag(const keylink_array* array) {
  return is_one(array, dtype_of<u8>()) || is_one(array, dtype_of<bool>());
}

bool is_on_cpu(const keylink_table* table, void* stream) {
  return table != nullptr && !table->device.is_cuda() && stream == nullptr;
}

bool is_single_key(const keylink_table& table, const keylink_batch& batch) {
  const Header& header = table.header;
  return is_on_cpu(&table, batch.stream) && header.common().layout == device::kMutable &&
         is_one(batch.keys, header.key_type) && batch.mask == nullptr &&
         (batch.values == nullptr || is_one(batch.values, header.value_type)) &&
         (batch.results == nullptr || is_one(batch.results, header.value_type)) &&
         (batch.outcomes == nullptr || is_one_flag(batch.outcomes));
}

/// Whether the call asks a table of this kind for one key of the table's type.
bool asks_one_key(const SingleLookup& call, u32 kind) {
  return is_on_cpu(call.table, call.stream) && call.table->header.kind == kind &&
         call.table->header.common().layout != device::kHashedByUser &&
         is_one(call.input, call.table->header.key_type);
}

/// An item of up to 16 bytes, in a word of zeros. A copy of a constant length is one instruction.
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

device::Integer read_integer(const keylink_array& array) {
  return device::Integer::from_bytes(read_item(array), array.dtype.bytes,
                                     array.dtype.kind == KEYLINK_INT);
}

device::Match match(const keylink_view& view, const keylink_array& query) {
  return is_row(query.dtype) ? device::lookup_row(view, query.data, u32(item_bytes(query.dtype)))
                             : device::lookup(view, read_integer(query));
}

}  // namespace

bool SingleLookup::find(i64 offset) const {
  if (!asks_one_key(*this, KEYLINK_INDEX) || !is_one(output, kPositionType) || offset < 0)
    return false;
  write_item(output, match(table->view(), *input).payload + u64(offset));
  return true;
}

bool SingleLookup::contains() const {
  const bool asks = asks_one_key(*this, KEYLINK_INDEX) || asks_one_key(*this, KEYLINK_FROZEN_MAP);
  if (!asks || !is_one_flag(output) || table->header.common().has(device::kAssumePresent))
    return false;
  write_item(output, u64{match(table->view(), *input).found});
  return true;
}

bool SingleLookup::get(const void* fallback) const {
  if (!asks_one_key(*this, KEYLINK_FROZEN_MAP) || !is_one(output, table->header.value_type))
    return false;
  const keylink_view view = table->view();
  const device::Match found = match(view, *input);
  const std::size_t bytes = item_bytes(output->dtype);
  if (found.found && bytes <= sizeof(u64)) {
    write_item(output, device::value_bits(view, found));
  } else if (found.found || fallback != nullptr) {
    std::memmove(
        output->data,
        found.found ? reinterpret_cast<const void*>(device::value_address(view, found)) : fallback,
        bytes);
  } else {
    std::memset(output->data, 0, bytes);
  }
  return true;
}

bool SingleLookup::key_at() const {
  if (!is_on_cpu(table, stream) || !is_immutable(table->header) || !is_one(input, kPositionType) ||
      !is_one(output, table->header.key_type))
    return false;
  const auto common = table->view<device::Common>();
  const u64 position = read_item(*input).low;
  if (position >= common.count || !common.has_keys()) return false;
  if (common.keys != 0 || common.has_packed_rows()) {
    device::row_at(table->view(), position, output->data, common.key_bytes);
  } else {
    const u128 key = device::key_at<u128>(table->view(), position).bits;
    std::memcpy(output->data, &key, common.key_bytes);
  }
  return true;
}

bool SingleLookup::count_values() const {
  if (!asks_one_key(*this, KEYLINK_MULTI_MAP) || !is_one(output, kPositionType)) return false;
  const keylink_view view = table->view();
  write_item(output, table->view<device::MultiMap>().run(view, match(view, *input)).count);
  return true;
}

bool count_single_key(const keylink_table* counter, const keylink_array* key, void* stream) {
  if (!is_on_cpu(counter, stream) || counter->header.kind != KEYLINK_DISTINCT_COUNTER ||
      is_row(counter->header.key_type) ||
      !(is_one(key, dtype_of<i64>()) || is_one(key, dtype_of<u64>())))
    return false;
  counter->view<device::Counter>().add(device::Counter::hash_integer(read_integer(*key)));
  return true;
}

bool update_single_key(keylink_table& table, Op op, const keylink_batch& batch) {
  if (!is_single_key(table, batch)) return false;
  const bool grows = table.growth.factor != 0;
  const bool lacks_value =
      table.header.kind == KEYLINK_HASH_MAP && op != Op::number && batch.values == nullptr;
  if (lacks_value || (grows && table.occupancy.used == kNone)) return false;
  op = checked_op(table, op);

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
