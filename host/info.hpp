#pragma once

#include "block.hpp"

namespace keylink::host {

keylink_info describe(const keylink_table& table);

}  // namespace keylink::host
