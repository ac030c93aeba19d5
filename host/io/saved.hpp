// A saved table is its block, and then the block's checksum.
#pragma once

#include <functional>

#include "table/block.hpp"

namespace keylink::host {

inline u64 saved_bytes(const Header& header) { return header.bytes + sizeof(u64); }

/// Passes the saved bytes to `write`, in order.
void save(Context& context, const keylink_table& table,
          const std::function<void(const void* data, u64 bytes)>& write);

/// Loads from `bytes` bytes, which `read` supplies in order.
keylink_table load(Context& context, u64 bytes,
                   const std::function<void(void* to, u64 bytes)>& read);

/// A table over a block on the context's device, of which `bytes` can be read.
keylink_table borrow(Context& context, const void* block, u64 bytes);

}  // namespace keylink::host
