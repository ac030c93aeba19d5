// The host's side of a MultiMapBuilder: the list of pairs that kernels append to.
#pragma once

#include <keylink/device/pair_list.hpp>

#include "table/block.hpp"

namespace keylink::host {

/// Checks its arguments.
Header pair_list_header(keylink_dtype key_type, keylink_dtype value_type, i64 capacity);

/// These throw unless the table is a builder.
void clear_pair_list(const Context& context, const keylink_table& table);
device::PairList::Counts count_inserts(Context& context, const keylink_table& table);

/// The multimap of the list's pairs, after those of `base` if there is one. Throws if the list
/// refused a pair.
keylink_table finish_pair_list(const keylink_options& options, const keylink_table& table,
                               const keylink_table* base);

}  // namespace keylink::host
