#include <keylink/device/counter.hpp>
#include <keylink/device/mutable.hpp>

#include "immutable/packed_rows.hpp"
#include "io/validate.hpp"
#include "layouts/hashed/hashed_check.hpp"
#include "layouts/radix/radix_check.hpp"
#include "layouts/sorted/sorted_check.hpp"
#include "layouts/trie/trie_check.hpp"
#include "table/checks.hpp"

namespace keylink::host {
namespace {

/// An insert would wait for ever on a busy slot.
void check_slots(Context& context, const device::Mutable& table) {
  reject_if_any(
      context, table.slot_count(), "a slot was being written",
      [=] KEYLINK_LAMBDA(u64 slot) { return table.contents(slot).marker == device::kBusy; });
}

void check_registers(Context& context, const device::Counter& counter) {
  const auto* registers = reinterpret_cast<const u8*>(counter.registers());
  reject_if_any(context, u64{1} << counter.precision, "a register is beyond the hash's width",
                [=] KEYLINK_LAMBDA(u64 i) { return registers[i] > 65 - counter.precision; });
}

}  // namespace

void check_arrays(Context& context, const keylink_table& table) {
  if (is_mutable(table.header)) return check_slots(context, table.view<device::Mutable>());
  if (table.header.kind == KEYLINK_MULTI_MAP_BUILDER) return;  // any bytes are pairs
  if (!is_immutable(table.header)) return check_registers(context, table.view<device::Counter>());
  if (table.header.common().has_packed_rows()) {
    check_columns(context, table);
    return check_arrays(context, {integer_header(table.header), table.device, table.block, {}});
  }
  switch (encoding_of(table.header.common())) {
    case KEYLINK_ENCODING_HASHED:
    case KEYLINK_ENCODING_PACKED:
    case KEYLINK_ENCODING_DENSE:
      return check_hashed_arrays(context, table);
    case KEYLINK_ENCODING_TRIE:
      return check_trie_arrays(context, table);
    case KEYLINK_ENCODING_SORTED:
      return check_sorted_arrays(context, table);
    default:
      return check_radix_arrays(context, table);
  }
}

}  // namespace keylink::host
