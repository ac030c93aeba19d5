// The distinct keys of an array in which keys may repeat.
#pragma once

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Writes each key's code, and returns the index over the distinct keys.
keylink_table factorize(const keylink_options& options, const Items& keys, const Items& codes);

/// As in `keylink_unique`. Absent ones have no bytes.
struct UniqueOutputs {
  Items distinct, inverse, counts;
};

/// Returns the number of distinct keys.
u64 unique(Context& context, const Items& keys, bool sorted, const UniqueOutputs& outputs);

}  // namespace keylink::host
