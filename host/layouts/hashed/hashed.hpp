#pragma once

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Builds the layout of device/hashed.hpp. `values` have no bytes for an index. `user_hashes`, if
/// they have bytes, stand for keys that are known to be distinct.
keylink_table build_hashed(Context& context, const Items& keys, const Items& values,
                           const Items& user_hashes = {});

}  // namespace keylink::host
