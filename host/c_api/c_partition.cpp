// The functions of keylink.h that share keys among parts.
#include "partition/partition.hpp"
#include "runtime/status.hpp"

using namespace keylink::host;

namespace {

/// Runs `call(context, keys)`.
template <class Call>
keylink_status with_keys(const keylink_array* keys, const keylink_options* options,
                         const Call& call) {
  return guard([&] {
    const Items items = read_input(keys, "the keys");
    check_key_type(items.type, "the keys");
    Context context(read_options(options), items.device);
    call(context, items);
  });
}

}  // namespace

keylink_status keylink_partition(const keylink_array* keys, int64_t parts,
                                 const keylink_array* owners, const keylink_options* options) {
  return with_keys(keys, options, [&](Context& context, const Items& items) {
    write_owners(context, items, parts, read_output(owners, items.count, "the owners"));
  });
}

keylink_status keylink_group_by_owner(const keylink_array* keys, const keylink_array* grouped,
                                      const keylink_array* places, const keylink_array* counts,
                                      const keylink_options* options) {
  return with_keys(keys, options, [&](Context& context, const Items& items) {
    group_by_owner(context, items, read_output(grouped, items.count, "the grouped keys"),
                   places != nullptr ? read_output(places, items.count, "the places") : Items{},
                   read_buffer(&required(counts, "counts"), "the counts"));
  });
}
