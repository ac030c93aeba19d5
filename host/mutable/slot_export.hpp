// Takes the contents of a mutable table elsewhere.
#pragma once

#include "arrays/items.hpp"
#include "mutable/slot_plan.hpp"

namespace keylink::host {

/// Returns how many it wrote. Absent outputs have no bytes.
u64 export_items(const keylink_table& table, const Items& keys, const Items& values, void* stream);

void merge_slots(keylink_table& table, const keylink_table& from, Op op, void* stream);

keylink_table freeze(const keylink_table& table, keylink_options options);

}  // namespace keylink::host
