// Changes the size of a mutable table. If one of these fails, the table is as it was.
#pragma once

#include "mutable/slot_plan.hpp"

namespace keylink::host {

/// Rebuilds at `capacity`, or at the table's size if that is more. An unchanged capacity keeps the
/// block.
void rehash(Context& context, keylink_table& table, u64 capacity);

/// Follows inserts that found the table full, or that took its used slots beyond its capacity. It
/// drops erased slots, and grows if the setting allows and the keys need it. False if it did
/// neither.
bool make_room(Context& context, keylink_table& table, bool was_full);

}  // namespace keylink::host
