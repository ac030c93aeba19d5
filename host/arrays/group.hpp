// Finds which keys are equal, for keys that may repeat.
#pragma once

#include "arrays/items.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

struct Groups {
  PairBuffers<u64> sorted;
  Buffer<i64> first;  // as from `first_positions`, if confirming rows needed it

  /// The keys' positions, with those of equal keys together and in ascending order.
  const u64* order() const { return reinterpret_cast<const u64*>(sorted.pairs().values); }
};

/// Honours the options' row mask and row functions. `keys` are packed, on the context's device. It
/// takes up to 49 bytes of scratch a key.
Groups group(Context& context, const Items& keys);

/// For each key, the position of the first key that equals it.
Buffer<i64> first_positions(Context& context, const Items& keys);

/// The results of the options' hash function, for keys as above.
Buffer<u64> user_hashes(Context& context, const Items& keys);

}  // namespace keylink::host
