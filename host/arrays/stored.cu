#include "arrays/stored.hpp"

#include <keylink/device/lookup.hpp>

#include "runtime/parallel.hpp"

namespace keylink::host {

Items stored_keys(const Context& context, const device::Common& table, keylink_dtype type) {
  return {reinterpret_cast<void*>(table.address + table.keys), table.count,
          i64(device::stored_key_bytes(table.key_bytes)), native(type), context.device()};
}

void write_row_mask(Context& context, u32 row_bytes, u32* mask) {
  context.fill(mask, 0, device::stored_key_bytes(row_bytes));
  context.copy(mask, context.device(), context.options().row_mask, Device::cpu(), row_bytes);
}

RowMask::RowMask(Context& context, u32 row_bytes) {
  if (context.options().row_mask == nullptr) return;
  words_ = context.scratch<u32>(divide_up(row_bytes, 4));
  write_row_mask(context, row_bytes, words_.get());
}

void store_keys(Context& context, const device::Common& table, const Items& keys) {
  if (table.keys == 0) return;
  const Items stored = stored_keys(context, table, keys.type);
  copy_items(context, keys, stored);
  if (!table.has(device::kMaskedRows)) return;
  const u64 row_words = stored.stride / 4;
  auto* words = reinterpret_cast<u32*>(stored.data);
  u32* mask = words - row_words;
  write_row_mask(context, table.key_bytes, mask);
  for_each(context, table.count * row_words,
           [=] KEYLINK_LAMBDA(u64 i) { words[i] &= mask[i % row_words]; });
}

void store_values(Context& context, const device::Common& table, const Items& values) {
  if (table.values == 0) return;
  copy_items(context, values,
             Items(reinterpret_cast<void*>(table.address + table.values), table.count,
                   i64(device::stored_value_bytes(table.value_bytes)), native(values.type),
                   context.device()));
}

}  // namespace keylink::host
