// Finds which keys are equal, for keys that may repeat.
#pragma once

#include "items.hpp"

namespace keylink::host {

/// For each key, the position of the first key that equals it. Honours the options' row mask and
/// row functions. `keys` are packed, on the context's device. It takes 49 bytes of scratch a key.
Buffer<i64> first_appearances(Context& context, const Items& keys);

/// The results of the options' hash function, for keys as above.
Buffer<u64> user_hashes(Context& context, const Items& keys);

}  // namespace keylink::host
