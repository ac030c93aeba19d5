/* An immutable table from each key to all its values, in the order in which they were given.
 *
 * keylink.h's keylink_contains and keylink_key_at work on its distinct keys, which the info's
 * `count` numbers. keylink_size gives the pairs. It moves, saves and loads as any table does. */
#ifndef KEYLINK_MULTIMAP_H
#define KEYLINK_MULTIMAP_H

#include <keylink/keylink.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Builds from keys that may repeat. With a `base`, its pairs come first; it is left as it is, and
 * by default the new table is on its device. The work and the scratch grow with all the pairs. */
KEYLINK_API keylink_status keylink_multimap_build(const keylink_table* base,
                                                  const keylink_array* keys,
                                                  const keylink_array* values,
                                                  const keylink_options* options,
                                                  keylink_table** table);

/* Room for `capacity` pairs that kernels insert, by default on the CPU. It is a table of format 2.
 * keylink_size counts the inserts, also those that found no room, and keylink_clear empties it. */
KEYLINK_API keylink_status keylink_multimap_builder_create(keylink_dtype key_type,
                                                           keylink_dtype value_type,
                                                           int64_t capacity,
                                                           const keylink_options* options,
                                                           keylink_table** builder);

/* As keylink_multimap_build, of the builder's pairs, which stay there. If an insert was refused, it
 * gives KEYLINK_FULL, or KEYLINK_OUT_OF_RANGE for a key that the type cannot hold. */
KEYLINK_API keylink_status keylink_multimap_builder_finish(const keylink_table* builder,
                                                           const keylink_table* base,
                                                           const keylink_options* options,
                                                           keylink_table** table);

/* Each query's number of values, in integers that can hold the number of pairs. Queued as
 * keylink_find is. */
KEYLINK_API keylink_status keylink_multimap_count(const keylink_table* table,
                                                  const keylink_array* queries,
                                                  const keylink_array* counts, void* stream);

/* Zero it and set `size`. The arrays get one item for each match, by query and then in input order.
 * Each may be NULL; with none, the call only counts. */
typedef struct keylink_matches {
  size_t size;
  const keylink_array* positions; /* of the query, in integers that can hold them all */
  const keylink_array* values;
  const keylink_array* found; /* a byte each: 0 for the miss of an outer retrieval */
  const void* fallback;       /* such a miss's value, in host memory; NULL means zeros */
  int32_t outer;              /* a query with no match gets one item too */
  int32_t reserved;
} keylink_matches;

/* Retrieves all matches, tells how many there are, and waits. */
KEYLINK_API keylink_status keylink_multimap_retrieve(const keylink_table* table,
                                                     const keylink_array* queries,
                                                     const keylink_matches* matches, int64_t* count,
                                                     void* stream);

#ifdef __cplusplus
}
#endif

#endif
