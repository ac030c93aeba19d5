// Checks a table of the sorted layout that came from a file or from the caller's memory.
#pragma once

#include "table/block.hpp"

namespace keylink::host {

void check_sorted_header(const Header& header);
/// The table's header has passed its check.
void check_sorted_arrays(Context& context, const keylink_table& loaded);

}  // namespace keylink::host
