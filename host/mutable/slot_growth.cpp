// Keys can fail to fit a table that has room. All tables share one hash, so keys in another table's
// slot order crowd into a narrow stretch of slots, and a key whose probe takes short steps never
// leaves that stretch. The hash and the probe are compiled into users' kernels and cannot change.
// The cure is a larger table, in which the stretch has more slots than keys.
#include "mutable/slot_growth.hpp"

#include <algorithm>
#include <cmath>

#include "mutable/slot_scans.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

u64 capacity_of(const keylink_table& table) { return table.header.common().count; }

/// The capacity that updates may grow the table to.
u64 growth_limit(const keylink_table& table) {
  if (table.growth.factor == 0) return 0;
  return std::min(table.growth.limit, MutableSpec::of(table.header).most_capacity());
}

/// The capacity after one step of growth, or `keys` if that is more.
u64 next_capacity(const keylink_table& table, double factor, u64 keys) {
  const u64 limit = growth_limit(table);
  const double scaled = std::min(std::ceil(double(capacity_of(table)) * factor), double(limit));
  return std::min(std::max({u64(scaled), keys, capacity_of(table) + 1}), limit);
}

/// Drops every erased slot, and keeps the block.
void rehash_in_place(Context& context, keylink_table& table, u64 keys) {
  const device::Mutable slots = slots_of(table);
  const u64 bytes = device::Mutable::bytes_for(slots.lines);
  const auto buffer = context.filled<char>(bytes, 0xff);
  const keylink_view copy = device::placed_at(table.view(), buffer.get());
  if (reinsert(context, slots, device::read_view<device::Mutable>(copy))) {
    context.copy(table.block + sizeof(Header), table.device, buffer.get(), table.device, bytes);
  } else {
    // A full or crowded table may hold its keys only in the order in which they came. Purging is
    // slower, but cannot fail, and each round shortens a probe until no erased slot is left.
    while (count_erased(context, slots) != 0) purge_erased(context, slots);
    context.fill(reinterpret_cast<void*>(slots.never_full_address()), 0xff, sizeof(u64));
  }
  context.wait();
  table.occupancy = {keys, 0, 0};
}

/// Moves the table's `keys` keys to a new block, doubling `capacity` up to `limit` until they fit.
/// False if they never do.
bool resize(Context& context, keylink_table& table, u64 capacity, u64 limit, u64 keys) {
  for (;; capacity = std::min(2 * capacity + 1, limit)) {
    keylink_table other = create_slots(context, MutableSpec::of(table.header).header(capacity));
    const bool fits = reinsert(context, slots_of(table), slots_of(other));
    if (fits) {
      other.growth = table.growth;
      other.occupancy = {keys, 0, 0};
      std::swap(table, other);
      context.wait();
    }
    // Nothing else may use a table while it is resized, so other streams need not be waited for.
    free_after(std::move(other.owned), context.stream());
    if (fits || capacity >= limit) return fits;
  }
}

}  // namespace

void rehash(Context& context, keylink_table& table, u64 capacity) {
  const u64 keys = count_keys(context, slots_of(table));
  if (capacity == capacity_of(table)) return rehash_in_place(context, table, keys);
  // The keys fit the present capacity, so only a user's poor hash keeps them out of a far larger
  // one.
  capacity = std::max(capacity, keys);
  const u64 most = MutableSpec::of(table.header).most_capacity();
  const u64 limit = std::min(4 * std::max(capacity, capacity_of(table)), most);
  if (resize(context, table, capacity, limit, keys)) return;
  fail(KEYLINK_FULL, "the keys do not fit a capacity of ", limit,
       "; raise it, or improve a user's hash");
}

void grow_for(Context& context, keylink_table& table, u64 keys) {
  if (std::min(keys, growth_limit(table)) <= capacity_of(table)) return;
  resize(context, table, next_capacity(table, table.growth.factor, keys), growth_limit(table),
         count_keys(context, slots_of(table)));
}

bool record_updates(keylink_table& table, u64 keys, u64 inserted) {
  keylink_table::Occupancy& occupancy = table.occupancy;
  occupancy.used += inserted;
  occupancy.keys_before_recount -= std::min(occupancy.keys_before_recount, keys);
  return inserted != 0 && occupancy.keys_before_recount == 0 && occupancy.used > capacity_of(table);
}

bool record_erases(keylink_table& table, u64 keys) {
  // A purge reads every slot, so it waits until the erased ones may be an eighth of them.
  table.occupancy.erased += keys;
  return table.occupancy.erased > capacity_of(table) / 4;
}

void purge(const Context& context, keylink_table& table) {
  purge_erased(context, slots_of(table));
  table.occupancy = {};
}

bool make_room(Context& context, keylink_table& table, bool was_full) {
  const u64 capacity = capacity_of(table);
  const u64 keys = count_keys(context, slots_of(table));
  const u64 erased = count_erased(context, slots_of(table));
  const bool many_erased = erased != 0 && erased >= capacity / 4;
  table.occupancy.used = keys + erased;

  if (capacity < growth_limit(table) && (keys > capacity || (was_full && !many_erased))) {
    // Crowded keys may need a table many times as large, which a small factor would creep up to.
    const double factor =
        keys > capacity ? table.growth.factor : std::max(table.growth.factor, 2.0);
    if (resize(context, table, next_capacity(table, factor, keys), growth_limit(table), keys))
      return true;
  }
  if (many_erased || (was_full && erased != 0)) {
    rehash_in_place(context, table, keys);
    return true;
  }
  table.occupancy.keys_before_recount = capacity / 8;
  return false;
}

}  // namespace keylink::host
