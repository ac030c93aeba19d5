/* Hash sets and hash maps, which the host and kernels write to.
 *
 * keylink.h's keylink_contains, keylink_get, keylink_get_view, keylink_size, and its calls that
 * move, save and load, work on these tables too. One thread at a time may change one.
 *
 * While a table may grow, keylink_update takes scratch and waits, and a growth invalidates views.
 * Otherwise, with every array on the table's GPU, the calls marked (queued) neither allocate nor
 * wait. One repeated value may be in host memory; it is read at once. */
#ifndef KEYLINK_MUTABLE_H
#define KEYLINK_MUTABLE_H

#include <keylink/keylink.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What happens to the value of a key that is present. An absent key is inserted with the given
 * value, or under KEYLINK_OP_NUMBER, with that (by default 0) plus the table's next ID: 0, 1, 2 and
 * so on. */
enum {
  KEYLINK_OP_INSERT = 0, /* it stays */
  KEYLINK_OP_ASSIGN = 1,
  KEYLINK_OP_ADD = 2,
  KEYLINK_OP_MIN = 3,
  KEYLINK_OP_MAX = 4,
  KEYLINK_OP_NUMBER = 5, /* it stays */
  KEYLINK_OP_ADD_COMPLEX =
      6 /* of complex64; only a kernel must give it in place of KEYLINK_OP_ADD */
};

/* What an update did. Only a kernel gets KEYLINK_KEY_UNFIT: the key type cannot hold the key. */
enum {
  KEYLINK_KEY_INSERTED = 0,
  KEYLINK_KEY_PRESENT = 1,
  KEYLINK_KEY_FULL = 2,
  KEYLINK_KEY_UNFIT = 3
};

/* An empty map, or with a `value_type` of zeros, an empty set, by default on the CPU. Keys are
 * integers, or rows of up to 16 bytes. Values have 4 or 8 bytes. It holds `capacity` keys at full
 * speed, and about twice as many before it is full. It grows by a factor of 2, without limit. */
KEYLINK_API keylink_status keylink_create(keylink_dtype key_type, keylink_dtype value_type,
                                          int64_t capacity, const keylink_options* options,
                                          keylink_table** table);

/* A `factor` above 1 lets updates grow the capacity up to `limit`, where 0 means no limit.
 * A factor of 0 turns growth off. This setting is not saved. */
KEYLINK_API keylink_status keylink_set_growth(keylink_table* table, double factor, int64_t limit);

/* The view of such a table in the caller's memory, which has `*bytes` bytes, is aligned to 16 or
 * better 64, and must be set to bytes of 0xff. With a NULL `memory`, this only tells the size.
 * Of the options, only `row_mask` and `user_hashed` matter. */
KEYLINK_API keylink_status keylink_view_over(void* memory, keylink_dtype key_type,
                                             keylink_dtype value_type, int64_t capacity,
                                             const keylink_options* options, keylink_view* view,
                                             size_t* bytes);

/* The arrays of a bulk call, all of one length. Zero it, and set `size` and `keys` at least. */
typedef struct keylink_batch {
  size_t size;
  const keylink_array* keys;
  const keylink_array* values;   /* of the table's type; a stride of 0 repeats one */
  const keylink_array* mask;     /* a byte each; where it is 0, nothing is done or written */
  const keylink_array* outcomes; /* written, a byte each */
  const keylink_array* results;  /* written, of the table's value type */
  void* stream;
} keylink_batch;

/* Applies `op` to each key (queued). Outcomes are KEYLINK_KEY_..., and results what each key then
 * held. A map needs values, except to number its keys. Keys of a wider type than the table's are
 * checked first, which waits. KEYLINK_FULL means that a growing table is at its limit; that error,
 * and a failure to grow, leave the keys before it applied. */
KEYLINK_API keylink_status keylink_update(keylink_table* table, int32_t op,
                                          const keylink_batch* batch);

/* Writes each key's value in a map of integers to `numbers`. Absent keys first get the next
 * numbers, in order of first appearance. Unless `limit` is negative, no number reaches it: further
 * keys are left out and get all ones, which is -1. */
KEYLINK_API keylink_status keylink_encode(keylink_table* table, const keylink_array* keys,
                                          int64_t limit, const keylink_array* numbers,
                                          void* stream);

/* The number that the next new key gets from keylink_encode or KEYLINK_OP_NUMBER. */
KEYLINK_API keylink_status keylink_get_next_number(const keylink_table* table, int64_t* number,
                                                   void* stream);
KEYLINK_API keylink_status keylink_set_next_number(keylink_table* table, int64_t number,
                                                   void* stream);

/* Outcomes are 1 for a key that was removed (queued). */
KEYLINK_API keylink_status keylink_erase(keylink_table* table, const keylink_batch* batch);

/* Outcomes are 1 for a hit, and results are written only there (queued). */
KEYLINK_API keylink_status keylink_lookup(const keylink_table* table, const keylink_batch* batch);

/* Packs the hits, in no order: their `positions` among the keys, and their values in `results`
 * (queued). Either may be NULL, and their length need not be the keys'. `count` is one int64 that
 * gets the number of hits, even of those that did not fit. */
KEYLINK_API keylink_status keylink_compact(const keylink_table* table, const keylink_batch* batch,
                                           const keylink_array* positions,
                                           const keylink_array* count);

/* Writes every key and its value, in no order, and tells how many. Either array may be NULL. */
KEYLINK_API keylink_status keylink_items(const keylink_table* table, const keylink_array* keys,
                                         const keylink_array* values, int64_t* count, void* stream);

/* Empties a set, a map, a distinct counter or a multimap's builder (queued). IDs start from 0
 * again. */
KEYLINK_API keylink_status keylink_clear(keylink_table* table, void* stream);

/* Whether an insert has found the table full since it was made, cleared, grown or rehashed. */
KEYLINK_API keylink_status keylink_was_full(const keylink_table* table, int32_t* was_full,
                                            void* stream);

/* Raises the capacity to at least this, whatever the growth setting. That invalidates views. */
KEYLINK_API keylink_status keylink_reserve(keylink_table* table, int64_t capacity, void* stream);

/* Rebuilds the table without its erased slots, at the given capacity or more if its keys need it.
 * With a negative or unchanged capacity, it keeps its memory and views stay valid. */
KEYLINK_API keylink_status keylink_rehash(keylink_table* table, int64_t capacity, void* stream);

typedef struct keylink_statistics {
  size_t size; /* set by the caller */
  int64_t keys;
  int64_t erased; /* slots that inserts cannot use until a rehash */
  int64_t slots;
  double mean_probe; /* the buckets that a hit reads */
  int64_t longest_probe;
} keylink_statistics;

KEYLINK_API keylink_status keylink_get_statistics(const keylink_table* table,
                                                  keylink_statistics* statistics, void* stream);

/* Adds the contents of `from`, on any device and of the same types, to `table`. For sets and maps,
 * `op` is the rule for equal keys, from KEYLINK_OP_INSERT to KEYLINK_OP_MAX, and a table that is
 * too small and may not grow gives KEYLINK_FULL and keeps the keys that did fit. Distinct counters
 * ignore `op`. */
KEYLINK_API keylink_status keylink_merge(keylink_table* table, const keylink_table* from,
                                         int32_t op, void* stream);

/* An index of a set's keys, or a frozen map, by default on the same device. Integer keys are
 * numbered in ascending order, and equal contents give equal bytes. */
KEYLINK_API keylink_status keylink_freeze(const keylink_table* table,
                                          const keylink_options* options, keylink_table** frozen);

#ifdef __cplusplus
}
#endif

#endif
