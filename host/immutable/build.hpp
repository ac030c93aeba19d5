#pragma once

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Throws unless the keys can have the options' layout, mask and functions.
void check_keys(const Items& keys, const keylink_options& options);

/// Chooses the layout and builds it. `values` have no bytes for an index.
keylink_table build(Context& context, const Items& keys, const Items& values);

/// Writes each key's code, and returns the index over the distinct keys.
keylink_table factorize(const keylink_options& options, const Items& keys, const Items& codes);

}  // namespace keylink::host
