#pragma once

#include "arrays/items.hpp"

namespace keylink::host {

/// These wait for their outputs, which have an item for each key, and `counts` for each part.

void write_owners(Context& context, const Items& keys, i64 parts, const Items& owners);

/// `grouped` gets the keys by owner and then in their order, and `places` each key's place there.
void group_by_owner(Context& context, const Items& keys, const Items& grouped, const Items& places,
                    const Items& counts);

}  // namespace keylink::host
