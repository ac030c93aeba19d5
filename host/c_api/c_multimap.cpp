// The functions of multimap.h.
#include <keylink/multimap.h>

#include "c_api/single_key.hpp"
#include "multimap/multimap.hpp"
#include "multimap/pair_list.hpp"
#include "runtime/status.hpp"

using namespace keylink::host;

keylink_status keylink_multimap_build(const keylink_table* base, const keylink_array* keys,
                                      const keylink_array* values, const keylink_options* options,
                                      keylink_table** table) {
  return create(table, [&] {
    const Items key_items = read_input(keys, "the keys");
    return build_multimap(read_options(options), base, key_items,
                          read_per_key(values, key_items, "values"));
  });
}

keylink_status keylink_multimap_builder_create(keylink_dtype key_type, keylink_dtype value_type,
                                               int64_t capacity, const keylink_options* options,
                                               keylink_table** builder) {
  return create(builder, [&] {
    Context context(read_options(options), keylink::Device::cpu());
    return filled_table(context, pair_list_header(key_type, value_type, capacity), 0);
  });
}

keylink_status keylink_multimap_builder_finish(const keylink_table* builder,
                                               const keylink_table* base,
                                               const keylink_options* options,
                                               keylink_table** table) {
  return create(table, [&] {
    return finish_pair_list(read_options(options), required(builder, "the builder"), base);
  });
}

keylink_status keylink_multimap_count(const keylink_table* table, const keylink_array* queries,
                                      const keylink_array* counts, void* stream) {
  if (SingleLookup{table, queries, counts, stream}.count_values()) return KEYLINK_OK;
  return guard([&] {
    const Items in = read_input(queries, "the queries");
    count_matches(required(table, "the table"), in, read_output(counts, in.count, "the counts"),
                  stream);
  });
}

keylink_status keylink_multimap_retrieve(const keylink_table* table, const keylink_array* queries,
                                         const keylink_matches* matches, int64_t* count,
                                         void* stream) {
  return guard([&] {
    int64_t& result = required(count, "count");
    const keylink_matches given = read_sized(matches, "matches");
    result = i64(retrieve(
        required(table, "the table"), read_input(queries, "the queries"),
        {read_buffer(given.positions, "the positions"), read_buffer(given.values, "the values"),
         read_buffer(given.found, "the found flags"), given.fallback, given.outer != 0},
        stream));
  });
}
