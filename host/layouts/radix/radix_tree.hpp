// Builds the layout of device/radix_tree.hpp.
#pragma once

#include "layouts/radix/radix_plan.hpp"

namespace keylink::host {

/// There are from 1 to `kMostRadixItems` keys, and no plan if they need too many entries or leaves.
template <class Word>
std::optional<RadixPlan> plan_radix_tree(const OrderedInput<Word>& input);

template <class Word>
keylink_table build_radix_tree(Context& context, const OrderedKeys<Word>& keys,
                               const OrderedInput<Word>& input, const RadixPlan& plan);

}  // namespace keylink::host
