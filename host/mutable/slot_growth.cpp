#include "mutable/slot_growth.hpp"

#include <algorithm>
#include <cmath>

#include "mutable/slot_scans.hpp"

namespace keylink::host {
namespace {

void rebuild(Context& context, keylink_table& table, u64 capacity, u64 keys) {
  const device::Mutable old = slots_of(table);
  if (capacity == old.common.count) {
    const u64 bytes = device::Mutable::bytes_for(old.lines);
    const auto buffer = context.filled<char>(bytes, 0xff);
    reinsert(context, old,
             device::read_view<device::Mutable>(device::placed_at(table.view(), buffer.get())));
    context.copy(table.block + sizeof(Header), table.device, buffer.get(), table.device, bytes);
    context.wait();
  } else {
    keylink_table larger = create_slots(context, MutableSpec::of(table.header).header(capacity));
    reinsert(context, old, slots_of(larger));
    context.wait();
    larger.growth = table.growth;
    table = std::move(larger);
  }
  table.occupancy = {keys, 0};
}

}  // namespace

void rehash(Context& context, keylink_table& table, u64 capacity) {
  const device::Mutable slots = slots_of(table);
  const u64 keys = count_keys(context, slots);
  rebuild(context, table, capacity == slots.common.count ? capacity : std::max(capacity, keys),
          keys);
}

bool make_room(Context& context, keylink_table& table, bool was_full) {
  const device::Mutable slots = slots_of(table);
  const u64 capacity = slots.common.count;
  const u64 keys = count_keys(context, slots);
  const u64 erased = count_erased(context, slots);
  table.occupancy.used = keys + erased;

  const u64 limit = std::min(table.growth.limit, MutableSpec::of(table.header).most_capacity());
  if (capacity < limit && (keys > capacity || (was_full && erased == 0))) {
    const double scaled = std::ceil(double(capacity) * table.growth.factor);
    const u64 wanted = std::max({u64(std::min(scaled, double(limit))), keys, capacity + 1});
    rebuild(context, table, std::min(wanted, limit), keys);
    return true;
  }
  if (erased == 0 || (!was_full && erased < capacity / 4)) return false;
  rebuild(context, table, capacity, keys);
  return true;
}

}  // namespace keylink::host
