#include "mutable/slot_plan.hpp"

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

u32 value_kind_of(keylink_dtype type) {
  using device::Arithmetic;
  if (type.lanes != 0) return Arithmetic::kNone;
  if (type.kind == KEYLINK_FLOAT) return Arithmetic::kFloat;
  if (type.kind == KEYLINK_INT) return Arithmetic::kSigned;
  return type.kind == KEYLINK_UINT ? Arithmetic::kUnsigned : Arithmetic::kNone;
}

device::SlotForm form_of(const MutableSpec& spec) {
  return device::SlotForm::of(u32(item_bytes(spec.key_type)), u32(item_bytes(spec.value_type)),
                              spec.by_user);
}

}  // namespace

u128 all_bits_of(keylink_dtype key_type) {
  u128 mask{};
  std::memset(&mask, 0xff, item_bytes(key_type));
  return mask;
}

MutableSpec MutableSpec::from(keylink_dtype key_type, keylink_dtype value_type,
                              const keylink_options& options) {
  check_key_type(key_type, "the keys");
  if (item_bytes(key_type) > sizeof(u128)) {
    fail(KEYLINK_TYPE_ERROR, "the keys are ", type_name(key_type),
         ", but those of a HashSet or HashMap have at most 16 bytes");
  }
  const bool map = value_type.kind != 0 || value_type.bytes != 0;
  if (map) check_type(value_type, "the values");
  if (map && item_bytes(value_type) != 4 && item_bytes(value_type) != 8) {
    fail(KEYLINK_TYPE_ERROR, "the values are ", type_name(value_type),
         ", but those of a HashMap have 4 or 8 bytes");
  }
  MutableSpec spec{native(key_type), map ? native(value_type) : keylink_dtype{},
                   all_bits_of(key_type), options.user_hashed != 0};
  if (is_row(key_type) && options.row_mask != nullptr) {
    std::memcpy(&spec.mask, options.row_mask, item_bytes(key_type));
  }
  return spec;
}

MutableSpec MutableSpec::of(const Header& header) {
  const auto table = device::read_view<device::Mutable>(header.view);
  keylink_options options{};
  options.row_mask = &table.mask;
  options.user_hashed = u8(table.common.layout == device::kMutableByUser);
  return from(header.key_type, header.value_type, options);
}

u64 MutableSpec::most_capacity() const {
  // Buckets are numbered in 32 bits, and the next prime is never far.
  constexpr u64 kMostLines = (u64{1} << 31) - 1024;
  return kMostLines * 32 / form_of(*this).slot_bytes;
}

Header MutableSpec::header(u64 capacity) const {
  if (capacity > most_capacity()) {
    fail(KEYLINK_INVALID_ARGUMENT, "the capacity is ", i64(capacity),
         "; for these types the range is 0 to ", most_capacity());
  }
  device::Mutable table{};
  table.common = {0,
                  by_user ? device::kMutableByUser : device::kMutable,
                  flags_of(key_type),
                  capacity,
                  u32(item_bytes(key_type)),
                  u32(item_bytes(value_type)),
                  0,
                  0};
  table.mask = mask;
  table.lines = u32(device::Mutable::lines_for(capacity, form_of(*this)));
  table.value_kind = value_kind_of(value_type);

  Header result{};
  result.kind = value_type.bytes == 0 ? KEYLINK_HASH_SET : KEYLINK_HASH_MAP;
  result.bytes = sizeof result + device::Mutable::bytes_for(table.lines);
  result.key_type = key_type;
  result.value_type = value_type;
  result.seal(table);
  return result;
}

device::Mutable slots_of(const keylink_table& table) {
  if (!is_mutable(table.header)) fail_on_kind(table, "a HashSet or a HashMap");
  return table.view<device::Mutable>();
}

device::Mutable hashable_slots_of(const keylink_table& table) {
  const device::Mutable slots = slots_of(table);
  if (slots.common.layout == device::kMutableByUser) fail_on_user_hash();
  return slots;
}

void clear_slots(const Context& context, keylink_table& table) {
  context.fill(table.block + sizeof(Header), 0xff,
               device::Mutable::bytes_for(slots_of(table).lines));
  table.occupancy = {0, 0, 0};
}

keylink_table create_slots(Context& context, const Header& header) {
  keylink_table table = filled_table(context, header, 0xff);
  table.occupancy = {0, 0, 0};
  return table;
}

}  // namespace keylink::host
