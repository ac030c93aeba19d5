#pragma once

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Throws unless the keys can have the options' layout, mask and functions.
void check_keys(const Items& keys, const keylink_options& options);

/// Chooses the layout and builds it. With an appendix, the options ask for format 1.
keylink_table build(Context& context, const Items& keys, const Attachments& attached);

}  // namespace keylink::host
