// A HashMap as a vocabulary, which numbers its keys in order of first appearance.
#pragma once

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// As `keylink_encode`, with a `limit` of `kNone` for none.
void encode(keylink_table& table, const Items& keys, u64 limit, const Items& numbers, void* stream);

/// The number that the next new key gets, from `encode` or from `Op::number`. Both wait.
u64 next_number(Context& context, const keylink_table& table);
void set_next_number(Context& context, keylink_table& table, u64 number);

}  // namespace keylink::host
