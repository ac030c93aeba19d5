// What walks every slot of a mutable table.
#pragma once

#include "arrays/items.hpp"
#include "mutable/slot_plan.hpp"

#include <keylink/mutable.h>

namespace keylink::host {

u64 count_keys(Context& context, const device::Mutable& table);
u64 count_erased(Context& context, const device::Mutable& table);

keylink_statistics statistics_of(Context& context, const device::Mutable& table);

/// Queues the writing of every key and value, in no order. The outputs are on the context's device,
/// and have room for them all or no bytes.
void write_items(Context& context, const device::Mutable& table, const Items& keys,
                 const Items& values);

/// Copies the contents and the next ID into an empty table. False if some key's probe found no
/// room.
[[nodiscard]] bool reinsert(Context& context, const device::Mutable& from,
                            const device::Mutable& to);

/// Vacates most erased slots in place. It only queues work.
void purge_erased(const Context& context, const device::Mutable& table);

}  // namespace keylink::host
