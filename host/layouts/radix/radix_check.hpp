// Checks a sparse trie or a radix tree that came from a file or from the caller's memory.
#pragma once

#include "table/block.hpp"

namespace keylink::host {

void check_radix_header(const Header& header);
/// The table's header has passed its check.
void check_radix_arrays(Context& context, const keylink_table& loaded);

}  // namespace keylink::host
