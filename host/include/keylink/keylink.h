/* The KeyLink C API. It continues in mutable.h, multimap.h, counter.h and jit.h.
 *
 * A call that can fail returns a status, changes nothing when it fails, and leaves a message for
 * keylink_last_error(). Any thread may call, and many may read one table at once. A `stream` is a
 * cudaStream_t of the GPU that does the work, or NULL for its default stream. Work on the CPU waits
 * for a stream that is not NULL, which may be filling pinned memory. */
#ifndef KEYLINK_KEYLINK_H
#define KEYLINK_KEYLINK_H

#include <stddef.h>
#include <stdint.h>

#include <keylink/device/view.h>

#define KEYLINK_VERSION "0.2.0"
#define KEYLINK_VERSION_MAJOR 0
#define KEYLINK_VERSION_MINOR 2
#define KEYLINK_VERSION_PATCH 0
#define KEYLINK_FORMAT 2 /* the newest format of table that these headers' device code reads */
#define KEYLINK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum keylink_status {
  KEYLINK_OK = 0,
  KEYLINK_INVALID_ARGUMENT = 1,
  KEYLINK_TYPE_ERROR = 2,
  KEYLINK_DUPLICATE_KEY = 3,
  KEYLINK_OUT_OF_ORDER = 4,      /* a chunk does not continue the order of the keys before it */
  KEYLINK_UNSUITABLE_LAYOUT = 5, /* the forced layout cannot hold these keys */
  KEYLINK_OUT_OF_RANGE = 6,      /* a position that the table does not have */
  KEYLINK_OUT_OF_MEMORY = 7,
  KEYLINK_CUDA_ERROR = 8,
  KEYLINK_JIT_ERROR = 9,
  KEYLINK_IO_ERROR = 10,
  KEYLINK_BAD_TABLE = 11, /* bytes that are truncated, damaged or in a newer format */
  KEYLINK_CANCELLED = 12,
  KEYLINK_INTERNAL_ERROR = 13,
  KEYLINK_FULL = 14 /* a mutable table has no room, and may not grow */
} keylink_status;

/* Why this thread's last failed call failed. Valid until its next failure. */
KEYLINK_API const char* keylink_last_error(void);

/* The same failure as data. Its strings are valid until the thread's next failure. */
typedef struct keylink_error {
  size_t size; /* set by the caller to sizeof(keylink_error) */
  int32_t status;
  int32_t os_error;     /* the errno behind KEYLINK_IO_ERROR, or 0 */
  int64_t positions[2]; /* of the items at fault in the caller's array, from 0; -1 for none */
  const char* key;      /* the key at fault, as text, or NULL */
  const char* message_from_one; /* the message, for languages that count positions from 1 */
} keylink_error;

KEYLINK_API keylink_status keylink_get_last_error(keylink_error* error);

/* The loaded library's KEYLINK_VERSION. */
KEYLINK_API const char* keylink_version(void);

/* Lets this thread's long calls be interrupted, as by Ctrl-C. They call `interrupted` several times
 * a second, on this thread and between steps of their work on the host, and end with
 * KEYLINK_CANCELLED if it returns anything but 0. Outputs are then partly written, and an update
 * keeps the keys applied so far. NULL removes the function. */
KEYLINK_API void keylink_set_interrupt(int32_t (*interrupted)(void* context), void* context);

/* ---- Devices and arrays ---- */

enum { KEYLINK_DEVICE_AUTO = 0, KEYLINK_DEVICE_CPU = 1, KEYLINK_DEVICE_CUDA = 2 }; /* as DLPack */

typedef struct keylink_device {
  int32_t type;
  int32_t id; /* the GPU's ordinal */
} keylink_device;

/* The number of GPUs: 0 with no driver or no card. A driver that is too old is an error. */
KEYLINK_API keylink_status keylink_gpu_count(int32_t* count);

/* Asks CUDA where a pointer leads. No other call does: arrays state their device. */
KEYLINK_API keylink_status keylink_locate(const void* pointer, keylink_device* device);

enum {
  KEYLINK_UINT = 1,
  KEYLINK_INT = 2,
  KEYLINK_FLOAT = 3,
  KEYLINK_COMPLEX = 4,
  KEYLINK_BOOL = 5,
  KEYLINK_BYTES = 6, /* anything else, such as a struct */
  /* Eight plain bytes with a meaning: add a unit's number, from 0, among years, months, weeks,
   * days, hours, minutes, seconds, and milli- to attoseconds. A table in format 1 has
   * KEYLINK_BYTES. */
  KEYLINK_DATE = 32,
  KEYLINK_DURATION = 48
};

#define KEYLINK_TIME_UNITS 13

/* The type of an array's items. An item has `bytes` * max(`lanes`, 1) bytes.
 * Keys are integers of 1, 2, 4, 8 or 16 bytes, or rows: KEYLINK_BYTES, dates, durations, or any
 * kind with lanes. */
typedef struct keylink_dtype {
  uint8_t kind;
  uint8_t big_endian; /* for input only, which is then copied through scratch */
  uint16_t lanes;     /* 0 for a scalar; otherwise the scalars in a packed row */
  uint32_t bytes;     /* of one scalar */
} keylink_dtype;

/* The caller's items, at any alignment. No call keeps the pointer. */
typedef struct keylink_array {
  void* data; /* the first item; written only where the argument is an output */
  int64_t count;
  int64_t stride; /* bytes from one item to the next; may be negative, or 0 to repeat one item */
  keylink_dtype dtype;
  keylink_device device;
} keylink_array;

/* ---- Options ---- */

enum { KEYLINK_FOR_BLOCK = 0, KEYLINK_FOR_SCRATCH = 1 };

/* Supplies the memory on the table's device. It is called only on the thread that called KeyLink.
 * `allocate` returns memory aligned to 64 bytes or more and usable on `stream`, or NULL.
 * `deallocate` must keep scratch intact for the work already queued on `stream`. A block comes back
 * once the GPU is done with it, with a NULL stream, so `context` must outlive the table. */
typedef struct keylink_allocator {
  void* (*allocate)(void* context, size_t bytes, int32_t purpose, keylink_device device,
                    void* stream);
  void (*deallocate)(void* context, void* pointer, size_t bytes, int32_t purpose,
                     keylink_device device, void* stream);
  void* context;
} keylink_allocator;

/* A user's hash and equality, applied to whole arrays on the table's device. `rows` are packed.
 * `hash` writes one hash a row. `equal` sets same[i] to whether row i equals row other[i].
 * Both queue their work on `stream` and return 0, or anything else to fail the call. */
typedef struct keylink_row_functions {
  int32_t (*hash)(void* context, const keylink_array* rows, uint64_t* hashes, void* stream);
  int32_t (*equal)(void* context, const keylink_array* rows, const int64_t* other, uint8_t* same,
                   void* stream);
  void* context;
} keylink_row_functions;

enum {
  KEYLINK_LAYOUT_AUTO = 0, /* the trie or the sorted layout for ordered keys, else hashed */
  KEYLINK_LAYOUT_HASHED = 1,
  KEYLINK_LAYOUT_TRIE = 2,
  KEYLINK_LAYOUT_SORTED = 3
};

/* How a table of one of those layouts stores its keys. The first three have their layout's number.
 */
enum {
  KEYLINK_ENCODING_HASHED = 1,
  KEYLINK_ENCODING_TRIE = 2,
  KEYLINK_ENCODING_SORTED = 3,
  KEYLINK_ENCODING_SPARSE_TRIE = 4, /* these two are of the sorted layout, and need format 2 */
  KEYLINK_ENCODING_RADIX_TREE = 5,
  KEYLINK_ENCODING_PACKED = 6, /* these two are of the hashed layout, and need format 2 */
  KEYLINK_ENCODING_DENSE = 7
};

/* The lookups that a table of ordered keys is built for. In a matrix-vector product, neighbouring
 * threads ask for nearby keys. */
enum { KEYLINK_TUNE_RANDOM = 0, KEYLINK_TUNE_PRODUCTS = 1 };

#define KEYLINK_MAX_LEVELS 16

/* Zero it and set `size`; zero is every field's default, and so is a NULL pointer to options. */
typedef struct keylink_options {
  size_t size;           /* sizeof(keylink_options), so that the struct can grow */
  keylink_device device; /* where the table lives; by default, where the keys are */
  void* stream;
  keylink_allocator allocator; /* by default the heap, or the GPU's stream-ordered pool */
  /* The most scratch a build takes; 4e9 by default, 2^24 at least. Short of memory, it takes less.
   */
  uint64_t scratch_bytes;
  /* Called now and then with the work done and its total, which is 0 while unknown.
   * Returning anything but 0 cancels the call. */
  int32_t (*progress)(void* context, int64_t done, int64_t total);
  void* progress_context;
  int32_t layout;
  uint8_t keep_keys;      /* a hashed table stores its keys, for key_at */
  uint8_t assume_present; /* every query is a key, so a hashed table can be smaller */
  uint8_t user_hashed;    /* a mutable table is for C++ kernels with their own hash and equality */
  uint8_t reserved;
  uint8_t strides[KEYLINK_MAX_LEVELS]; /* forces a trie's levels, top first, 0 at the end */
  const void* row_mask; /* one row in host memory whose zero bits are padding, to be ignored */
  keylink_row_functions row_functions; /* such a table is searched only by a C++ view */
  int32_t tune;
  /* The newest format that the caller's kernels read, such as KEYLINK_FORMAT; 1 by default. A build
   * stays within it, and a load refuses a newer table. The environment variable KEYLINK_FORMAT
   * lowers it. */
  int32_t format;
} keylink_options;

/* ---- Building ---- */

typedef struct keylink_table keylink_table;

/* Builds an index of unique `keys`, or with `values`, a frozen map. The build waits for the work on
 * the options' stream, and has finished when the call returns. */
KEYLINK_API keylink_status keylink_build(const keylink_array* keys, const keylink_array* values,
                                         const keylink_options* options, keylink_table** table);

/* Indexes the distinct `keys` in order of first appearance, and writes each key's position in that
 * index to `codes` (as for keylink_find). keylink_key_at gives the distinct keys. */
KEYLINK_API keylink_status keylink_factorize(const keylink_array* keys, const keylink_array* codes,
                                             const keylink_options* options, keylink_table** table);

/* Writes the distinct `keys` to the start of `distinct`, and their number to `count`. They are in
 * order of first appearance, or if `sorted` is not 0, ascending, which needs integers or rows of
 * them. `inverse` gets each key's position among them, and `counts` how often each appears, both
 * in integers as for keylink_find; either may be NULL. No output may overlap the keys. */
KEYLINK_API keylink_status keylink_unique(const keylink_array* keys, int32_t sorted,
                                          const keylink_array* distinct,
                                          const keylink_array* inverse, const keylink_array* counts,
                                          const keylink_options* options, int64_t* count);

/* Frees a table, or does nothing for NULL. A GPU table first waits for the GPU's running work. */
KEYLINK_API void keylink_destroy(keylink_table* table);

/* Builds an index from chunks of keys that ascend, or descend, throughout. They are integers, or in
 * format 2, rows of integers whose columns' ranges take at most 64 bits together. */
typedef struct keylink_builder keylink_builder;

/* By default the table lives where the first chunk is. The options are copied. */
KEYLINK_API keylink_status keylink_builder_create(keylink_dtype key_type,
                                                  const keylink_options* options,
                                                  keylink_builder** builder);
/* The chunk may be overwritten once this returns. After a chunk is refused for its type or its
 * order the builder is as it was; after any other failure it can only be destroyed. */
KEYLINK_API keylink_status keylink_builder_add(keylink_builder* builder, const keylink_array* keys);
/* The same for those keys of the chunk whose byte in `mask` is not 0. It has at most 2^30 keys. */
KEYLINK_API keylink_status keylink_builder_add_where(keylink_builder* builder,
                                                     const keylink_array* keys,
                                                     const keylink_array* mask);
/* Ends the build. The builder must still be destroyed. */
KEYLINK_API keylink_status keylink_builder_finish(keylink_builder* builder, keylink_table** table);
KEYLINK_API void keylink_builder_destroy(keylink_builder* builder);

/* ---- Sharing keys among parts, such as the ranks of a job ----
 *
 * A key's owner follows from a hash that never changes and is independent of the tables' own.
 * Integers go by value. Outputs of integers are as for keylink_find, and none may overlap the keys.
 * These use the options' device, stream, allocator and row mask, and have finished on return. */

#define KEYLINK_MAX_PARTS 65536

/* Each key's owner, from 0 and below `parts`. */
KEYLINK_API keylink_status keylink_partition(const keylink_array* keys, int64_t parts,
                                             const keylink_array* owners,
                                             const keylink_options* options);

/* Writes the keys to `grouped`, by owner and then in their order, and each key's place there to
 * `places`, which may be NULL. `counts` has an item for each part, and gets the number of its keys.
 */
KEYLINK_API keylink_status keylink_group_by_owner(const keylink_array* keys,
                                                  const keylink_array* grouped,
                                                  const keylink_array* places,
                                                  const keylink_array* counts,
                                                  const keylink_options* options);

/* ---- Asking about a table ---- */

enum {
  KEYLINK_INDEX = 1,
  KEYLINK_FROZEN_MAP = 2,
  KEYLINK_HASH_SET = 3,
  KEYLINK_HASH_MAP = 4,
  KEYLINK_MULTI_MAP = 5,
  KEYLINK_DISTINCT_COUNTER = 6,
  KEYLINK_MULTI_MAP_BUILDER = 7
};

typedef struct keylink_info {
  size_t size; /* set by the caller to sizeof(keylink_info) */
  int32_t kind;
  int32_t layout;    /* 0 for a counter or a builder */
  int64_t count;     /* of distinct keys; 0 for a table that changes: ask keylink_size */
  const void* block; /* the whole table, on `device`; a copy of it is a table too */
  uint64_t bytes;
  uint64_t saved_bytes; /* the size of its file */
  keylink_device device;
  keylink_dtype key_type;
  keylink_dtype value_type; /* zero in an index */
  double reads_per_lookup;  /* memory reads that a hit makes one after another, on average */
  uint8_t strides[KEYLINK_MAX_LEVELS]; /* of a trie, as in the options */
  uint32_t format_version;
  uint8_t has_keys; /* key_at works */
  uint8_t assume_present;
  uint8_t user_hashed; /* only C++ code with the user's hash can search it */
  uint8_t precision;   /* of a distinct counter */
  int64_t capacity;    /* of a set or a map that changes, or of a builder */
  int32_t encoding;    /* 0 for a counter or a builder */
  int32_t reserved;
} keylink_info;

KEYLINK_API keylink_status keylink_get_info(const keylink_table* table, keylink_info* info);

/* The keys, a multimap's pairs, or the inserts into its builder. A table that changes is counted,
 * after the work on `stream`. */
KEYLINK_API keylink_status keylink_size(const keylink_table* table, int64_t* size, void* stream);

/* The descriptor to pass to kernels on the table's device. */
KEYLINK_API keylink_status keylink_get_view(const keylink_table* table, keylink_view* view);

/* ---- Bulk lookups ----
 *
 * These run on the table's device. Queries are integers of any type, compared by value, or rows of
 * the table's type. With every array on the table's GPU, a call only queues a kernel on `stream`:
 * it neither allocates nor waits. Arrays elsewhere are copied through scratch, and the call waits.
 * An output may overlap an input, which unless it is answered in place is copied to scratch first.
 */

/* Each query's position in an index, or -1. `positions` has 64-bit integers, or 32-bit ones if they
 * can hold every position. */
KEYLINK_API keylink_status keylink_find(const keylink_table* table, const keylink_array* queries,
                                        const keylink_array* positions, void* stream);

/* The same with `offset` added to every answer, a miss's too. An offset of 1 suits languages that
 * count from 1. */
KEYLINK_API keylink_status keylink_find_offset(const keylink_table* table,
                                               const keylink_array* queries, int64_t offset,
                                               const keylink_array* positions, void* stream);

/* For each query, `offset` plus the number of keys that come before it in the order of the index,
 * which cannot be hashed. */
KEYLINK_API keylink_status keylink_lower_bound(const keylink_table* table,
                                               const keylink_array* queries, int64_t offset,
                                               const keylink_array* positions, void* stream);

/* 1 or 0 for each query, in one byte. Refused under assume_present. */
KEYLINK_API keylink_status keylink_contains(const keylink_table* table,
                                            const keylink_array* queries,
                                            const keylink_array* found, void* stream);

/* Each query's value in a map. A miss gives `fallback`, one value in host memory, or for NULL,
 * zeros. */
KEYLINK_API keylink_status keylink_get(const keylink_table* table, const keylink_array* queries,
                                       const void* fallback, const keylink_array* values,
                                       void* stream);

/* The key at each position, in the table's key type. This call waits, to check the positions. */
KEYLINK_API keylink_status keylink_key_at(const keylink_table* table,
                                          const keylink_array* positions, const keylink_array* keys,
                                          void* stream);

/* Fills `keys` with those at position `first` and after. This call waits. */
KEYLINK_API keylink_status keylink_keys_from(const keylink_table* table, int64_t first,
                                             const keylink_array* keys, void* stream);

/* ---- Moving, saving and loading ----
 *
 * These use the options' device, stream, allocator and progress, and have finished on return. */

/* A copy of the table, by default on the same device. */
KEYLINK_API keylink_status keylink_copy(const keylink_table* table, const keylink_options* options,
                                        keylink_table** copy);

/* Replaces the file at `path` atomically: after a crash or a full disk the old one is whole. */
KEYLINK_API keylink_status keylink_save(const keylink_table* table, const char* path,
                                        const keylink_options* options);

/* Writes the same bytes to host memory, which has room for the info's saved_bytes. */
KEYLINK_API keylink_status keylink_save_buffer(const keylink_table* table, void* buffer,
                                               size_t bytes, const keylink_options* options);

/* Checks and loads a saved table, by default onto the CPU. */
KEYLINK_API keylink_status keylink_load(const char* path, const keylink_options* options,
                                        keylink_table** table);
KEYLINK_API keylink_status keylink_load_buffer(const void* buffer, size_t bytes,
                                               const keylink_options* options,
                                               keylink_table** table);

/* A table over the caller's copy of a block, on the options' device (by default the CPU). The block
 * is aligned to 64 bytes, outlives the table and changes only through it. Its structure is checked.
 * A mutable table starts with growth off. */
KEYLINK_API keylink_status keylink_borrow(const void* block, size_t bytes,
                                          const keylink_options* options, keylink_table** table);

/* Leaves the block of a table to the allocator that supplied it, for callers whose garbage
 * collector owns that memory. The table then borrows the block, takes scratch from the default
 * allocator, and never calls the caller's again. */
KEYLINK_API keylink_status keylink_disown(keylink_table* table);

/* The table's scratch, and its blocks when it grows, come from `allocator` from now on, or for NULL
 * from the default one. The present block goes back where it came from. This changes the table, so
 * no other thread may be using it. */
KEYLINK_API keylink_status keylink_set_allocator(keylink_table* table,
                                                 const keylink_allocator* allocator);

/* ---- Memory, for callers that do not link CUDA ---- */

KEYLINK_API keylink_status keylink_allocate(size_t bytes, keylink_device device, void* stream,
                                            void** pointer);
/* Waits for the GPU's running work first. */
KEYLINK_API void keylink_free(void* pointer, keylink_device device);
/* Copies items between arrays of one type and length, on any devices, and waits. */
KEYLINK_API keylink_status keylink_copy_array(const keylink_array* from, const keylink_array* to,
                                              void* stream);
/* Waits for the work on a GPU's stream. */
KEYLINK_API keylink_status keylink_synchronize(keylink_device device, void* stream);

#ifdef __cplusplus
}
#endif

#endif
