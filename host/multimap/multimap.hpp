#pragma once

#include <keylink/device/multimap.hpp>

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Throws unless the table is a multimap.
device::MultiMap runs_of(const keylink_table& table);

/// `base`, whose pairs come first, may be null.
keylink_table build_multimap(keylink_options options, const keylink_table* base, const Items& keys,
                             const Items& values);

void count_matches(const keylink_table& table, const Items& queries, const Items& counts,
                   void* stream);

/// As `keylink_matches`. Absent outputs have no bytes.
struct Matches {
  Items positions, values, found;
  const void* fallback;
  bool outer;
};

/// Returns the number of matches.
u64 retrieve(const keylink_table& table, const Items& queries, const Matches& matches,
             void* stream);

}  // namespace keylink::host
