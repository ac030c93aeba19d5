#pragma once

#include "table/block.hpp"

namespace keylink::host {

keylink_info describe(const keylink_table& table);

}  // namespace keylink::host
