// The dense layout of device/packed.hpp.
#pragma once

#include "layouts/hashed/distances.hpp"

namespace keylink::host {

/// The bytes of the array of positions, or `kNone` if it cannot serve these keys and values.
u64 dense_bytes(const Distances& keys, const Items& values);

keylink_table build_dense(Context& context, const Distances& keys, const Attachments& attached);

}  // namespace keylink::host
