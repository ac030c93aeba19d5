// The arrays of keys and values that a block holds by position.
#pragma once

#include <keylink/device/rows.hpp>

#include "arrays/items.hpp"

namespace keylink::host {

Items stored_keys(const Context& context, const device::Common& table, keylink_dtype type);

/// These do nothing unless the table has the array. `store_keys` also stores and applies the
/// options' row mask.
void store_keys(Context& context, const device::Common& table, const Items& keys);
void store_values(Context& context, const device::Common& table, const Items& values);

/// Writes the options' row mask, padded to whole words, to `mask` on the context's device.
void write_row_mask(Context& context, u32 row_bytes, u32* mask);

KEYLINK_FN bool same_rows(const device::Row& a, const device::Row& b) {
  u32 offset = 0;
  while (offset < a.bytes && a.word(offset) == b.word(offset)) offset += 4;
  return offset >= a.bytes;
}

/// The options' row mask, in scratch.
class RowMask {
 public:
  RowMask(Context& context, u32 row_bytes);
  /// As a `device::Row` takes it: 0 if there is none.
  u64 address() const { return reinterpret_cast<u64>(words_.get()); }

 private:
  Buffer<u32> words_;
};

}  // namespace keylink::host
