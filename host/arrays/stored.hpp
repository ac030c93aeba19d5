// The arrays of keys and values that a block holds by position.
#pragma once

#include <keylink/device/descriptor.hpp>

#include "arrays/items.hpp"

namespace keylink::host {

Items stored_keys(const Context& context, const device::Common& table, keylink_dtype type);

/// These do nothing unless the table has the array. `store_keys` also stores and applies the
/// options' row mask.
void store_keys(Context& context, const device::Common& table, const Items& keys);
void store_values(Context& context, const device::Common& table, const Items& values);

/// Writes the options' row mask, padded to whole words, to `mask` on the context's device.
void write_row_mask(Context& context, u32 row_bytes, u32* mask);

}  // namespace keylink::host
