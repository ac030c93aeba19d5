#pragma once

#include "table/ordered_input.hpp"

namespace keylink::host {

/// The size that `build_sorted` reaches if no bucket is crowded.
template <class Word>
u64 least_sorted_bytes(const OrderedInput<Word>& input);

/// Builds the layout of device/sorted.hpp.
template <class Word>
keylink_table build_sorted(Context& context, const OrderedKeys<Word>& keys,
                           const OrderedInput<Word>& input);

}  // namespace keylink::host
