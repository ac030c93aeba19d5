#pragma once

#include "table/ordered_input.hpp"

namespace keylink::host {

/// The size that `build_sorted` reaches if no bucket is crowded.
template <class Word>
u64 least_sorted_bytes(const OrderedInput<Word>& input);

/// The keys that do not fit their buckets.
struct Spills {
  u64 counted;
  u64 if_uniform;  // as many keys, spread at random over the same range
};

template <class Word>
Spills count_spills(const OrderedInput<Word>& input);

/// Builds the layout of device/sorted.hpp. `spilled` is as `count_spills` counted.
template <class Word>
keylink_table build_sorted(Context& context, const OrderedKeys<Word>& keys,
                           const OrderedInput<Word>& input, u64 spilled);

}  // namespace keylink::host
