#pragma once

#include <keylink/device/counter.hpp>

#include "arrays/items.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Checks its arguments.
Header counter_header(keylink_dtype key_type, i64 precision, bool masked);

keylink_table create_counter(Context& context, keylink_dtype key_type, i64 precision);

/// Throws unless the table is a counter.
device::Counter registers_of(const keylink_table& table);

void clear_counter(const Context& context, const keylink_table& table);
void add_to_counter(Context& context, const keylink_table& table, const Items& keys);
void merge_counters(Context& context, const keylink_table& table, const keylink_table& from);
double estimate(Context& context, const keylink_table& table);

}  // namespace keylink::host
