// The header of a mutable table, which follows from its types and its capacity.
#pragma once

#include <keylink/device/mutable.hpp>

#include "table/block.hpp"

namespace keylink::host {

/// The mask of keys in which every bit counts.
u128 all_bits_of(keylink_dtype key_type);

struct MutableSpec {
  keylink_dtype key_type;
  keylink_dtype value_type;  // zero for a set
  u128 mask;
  bool by_user;

  /// Checks the caller's arguments.
  static MutableSpec from(keylink_dtype key_type, keylink_dtype value_type,
                          const keylink_options& options);
  static MutableSpec of(const Header& header);

  u64 most_capacity() const;
  Header header(u64 capacity) const;
};

/// These throw unless the table is a set or a map, and for the second, one whose keys the library
/// can hash.
device::Mutable slots_of(const keylink_table& table);
device::Mutable hashable_slots_of(const keylink_table& table);

keylink_table create_slots(Context& context, const Header& header);
void clear_slots(const Context& context, keylink_table& table);

}  // namespace keylink::host
