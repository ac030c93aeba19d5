// Builds the layout of device/sparse_trie.hpp.
#pragma once

#include "layouts/radix/radix_plan.hpp"

namespace keylink::host {

/// Takes the fewest levels that need at most `free_bytes`, or little more than the smallest table.
/// There are from 1 to `kMostRadixItems` keys, and no plan if they need too many entries.
template <class Word>
std::optional<RadixPlan> plan_sparse_trie(const OrderedInput<Word>& input, u64 free_bytes);

template <class Word>
keylink_table build_sparse_trie(Context& context, const OrderedKeys<Word>& keys,
                                const OrderedInput<Word>& input, const RadixPlan& plan);

}  // namespace keylink::host
