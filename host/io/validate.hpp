// Checks bytes from outside, so that no lookup can read beyond the block or return a position that
// the table lacks. The checksums catch damage; these checks hold even if a checksum was forged.
#pragma once

#include "table/block.hpp"

namespace keylink::host {

/// Reads and checks the header at the start of `bytes`, of which there are `available`. `format` is
/// the newest that the caller reads.
Header read_header(const void* bytes, u64 available, std::int32_t format);

/// Checks the arrays of a table whose header has passed.
void check_arrays(Context& context, const keylink_table& table);

}  // namespace keylink::host
