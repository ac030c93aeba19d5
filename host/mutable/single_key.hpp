// A batch of one key on the CPU, as a language's `map[key] = value` makes. Checking and staging the
// arrays of a general batch takes several times as long as the operation itself.
//
// Each function returns false, having changed nothing, for any batch that it does not serve: one
// with a mask or a stream, with other types than the table's, or with anything wrong.
#pragma once

#include <keylink/mutable.h>

#include "mutable/slot_plan.hpp"

namespace keylink::host {

bool update_single_key(keylink_table& table, Op op, const keylink_batch& batch);
bool erase_single_key(keylink_table& table, const keylink_batch& batch);
bool look_up_single_key(const keylink_table& table, const keylink_batch& batch);

}  // namespace keylink::host
