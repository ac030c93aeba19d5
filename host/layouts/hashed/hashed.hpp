// The layouts of device/hashed.hpp and device/packed.hpp, for keys in no order.
#pragma once

#include "layouts/hashed/distances.hpp"

namespace keylink::host {

/// `user_hashes`, if they have bytes, stand for keys that are known to be distinct.
keylink_table build_hashed(Context& context, const Items& keys, const Attachments& attached,
                           const Items& user_hashes = {});

/// Builds the packed or the dense layout, whichever is the smaller.
keylink_table build_packed(Context& context, const Distances& keys, const Attachments& attached);

/// The bytes of what those two would build, or `kNone` if they cannot.
u64 hashed_bytes(const keylink_options& options, const Items& keys, const Items& values);
u64 packed_bytes(const Distances& keys, const Items& values);

}  // namespace keylink::host
