// Changes the size of a mutable table. If one of these fails, the table keeps its keys.
#pragma once

#include "mutable/slot_plan.hpp"

namespace keylink::host {

/// Rebuilds at `capacity`, or at the least from there up that holds the keys. An unchanged capacity
/// keeps the block.
void rehash(Context& context, keylink_table& table, u64 capacity);

/// Grows to hold `keys` keys, as far as the table's growth setting allows.
void grow_for(Context& context, keylink_table& table, u64 keys);

/// Notes an update of `keys` keys, of which `inserted` were new. True if `make_room` should follow.
bool record_updates(keylink_table& table, u64 keys, u64 inserted);

/// Notes up to `keys` erased keys. True if `purge` should follow.
bool record_erases(keylink_table& table, u64 keys);

/// Frees most erased slots in place. It only queues work.
void purge(const Context& context, keylink_table& table);

/// Follows inserts that found the table full, or that took its used slots beyond its capacity. It
/// drops erased slots, and grows if the setting allows and the keys need it. False if it did
/// neither.
bool make_room(Context& context, keylink_table& table, bool was_full);

}  // namespace keylink::host
