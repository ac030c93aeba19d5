// Lookups of whole arrays, on the table's device.
#pragma once

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Adds `offset` to each position, and to a miss's -1.
void find(const keylink_table& table, const Items& queries, const Items& positions, i64 offset,
          void* stream);
void lower_bound(const keylink_table& table, const Items& queries, const Items& positions,
                 i64 offset, void* stream);
void contains(const keylink_table& table, const Items& queries, const Items& found, void* stream);
/// `fallback` is one value in host memory, or null for zeros.
void get(const keylink_table& table, const Items& queries, const void* fallback,
         const Items& values, void* stream);
void key_at(const keylink_table& table, const Items& positions, const Items& keys, void* stream);
/// Fills `keys` with those from position `first` on.
void keys_from(const keylink_table& table, i64 first, const Items& keys, void* stream);

}  // namespace keylink::host
