// Shares keys among parts, such as the ranks of a job, by a hash that never changes. Kernels get
// the same answer from `owner_of`.
#pragma once

#include <cstdint>

#include <keylink/device/partition.hpp>
#include <keylink/index.hpp>

namespace keylink {

/// Writes each key's owner, from 0 and below `parts`.
template <class Keys, class Owners>
void partition(const Keys& keys, std::int64_t parts, Owners&& owners, const Options& options = {}) {
  detail::Call call(options);
  call.options()->row_mask = detail::member_mask<ItemOf<const Keys&>>();
  const keylink_array in = span(keys).array();
  const keylink_array out = detail::output(owners);
  call.check(keylink_partition(&in, parts, &out, call.options()));
}

/// Writes the keys to `grouped`, by owner and then in their order, and each key's place there to
/// `places`. `counts` has an item for each part, and gets the number of its keys.
template <class Keys, class Grouped, class Places, class Counts>
void group_by_owner(const Keys& keys, Grouped&& grouped, Places&& places, Counts&& counts,
                    const Options& options = {}) {
  detail::Call call(options);
  call.options()->row_mask = detail::member_mask<ItemOf<const Keys&>>();
  const keylink_array in = span(keys).array();
  const keylink_array out[] = {detail::output(grouped), detail::output(places),
                               detail::output(counts)};
  call.check(keylink_group_by_owner(&in, &out[0], &out[1], &out[2], call.options()));
}

}  // namespace keylink
