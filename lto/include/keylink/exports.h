/* The device functions that a kernel can link with. This header is C, and suits NVRTC.
 *
 * A name is keylink_<kind>_<operation>_<query type>, as in keylink_index_find_u64. It is defined in
 * the module <kind>_<width>, here "index_64". An integer query works on a table of any integer
 * keys, and is compared by value. */
#ifndef KEYLINK_EXPORTS_H
#define KEYLINK_EXPORTS_H

#include <keylink/device/view.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* The query types: X(kind, width, suffix, shape, type). */
#define KEYLINK_QUERY_TYPES(X, kind)                  \
  X(kind, 32,  u32,  SCALAR, unsigned)                \
  X(kind, 32,  i32,  SCALAR, int)                     \
  X(kind, 64,  u64,  SCALAR, unsigned long long)      \
  X(kind, 64,  i64,  SCALAR, long long)               \
  X(kind, 128, u128, PAIR,   unsigned long long)      \
  X(kind, 128, i128, PAIR,   long long)               \
  X(kind, row, row,  ROW,    void)

/* Every query type of every kind of table, and the one module that takes no query. */
#define KEYLINK_EXPORTS(X)         \
  KEYLINK_QUERY_TYPES(X, index)    \
  KEYLINK_QUERY_TYPES(X, map)      \
  KEYLINK_QUERY_TYPES(X, hash)     \
  KEYLINK_QUERY_TYPES(X, multimap) \
  KEYLINK_QUERY_TYPES(X, counter)  \
  X(slots, any, any, NONE, void)   \
  KEYLINK_QUERY_TYPES(X, builder)

/* How each shape passes a query. Give a row's `bytes` as a constant, so that its loops unroll. */
#define KEYLINK_QUERY_SCALAR(T) T key
#define KEYLINK_QUERY_PAIR(T) unsigned long long low, T high
#define KEYLINK_QUERY_ROW(T) const T* row, unsigned bytes

/* Code that is emitted for one table has that table's name in place of "keylink". */
#ifndef KEYLINK_SYMBOL
#define KEYLINK_SYMBOL(name) keylink_##name
#endif

/* Declares one function. The view is its first parameter. */
#define KEYLINK_FUNCTION(result, name, ...) \
  KEYLINK_EXTERN result KEYLINK_SYMBOL(name)(const keylink_view* view, __VA_ARGS__);

/* key_at traps if the table has no such position, stores no keys, or the type cannot hold the key. */
#define KEYLINK_KEY_AT_SCALAR(name, T) KEYLINK_FUNCTION(T, name, long long position)
#define KEYLINK_KEY_AT_PAIR(name, T) KEYLINK_FUNCTION(void, name, long long position, void* key)
#define KEYLINK_KEY_AT_ROW(name, T) \
  KEYLINK_FUNCTION(void, name, long long position, T* row, unsigned bytes)

/* lower_bound gives the number of keys before an integer, and traps on a hashed table. */
#define KEYLINK_ORDERED_SCALAR(function) function
#define KEYLINK_ORDERED_PAIR(function) function
#define KEYLINK_ORDERED_ROW(function)

/* find gives a position or -1. contains gives 1 or 0. */
#define KEYLINK_DECLARE_index(suffix, shape, T)                              \
  KEYLINK_FUNCTION(long long, index_find_##suffix, KEYLINK_QUERY_##shape(T)) \
  KEYLINK_FUNCTION(int, index_contains_##suffix, KEYLINK_QUERY_##shape(T))   \
  KEYLINK_KEY_AT_##shape(index_key_at_##suffix, T)                           \
  KEYLINK_ORDERED_##shape(                                                   \
      KEYLINK_FUNCTION(long long, index_lower_bound_##suffix, KEYLINK_QUERY_##shape(T)))

/* get gives a value of up to 8 bytes in the low bytes of a word of zeros, or `fallback`.
 * address gives the address of a larger value, or 0. */
#define KEYLINK_DECLARE_map(suffix, shape, T)                                          \
  KEYLINK_FUNCTION(unsigned long long, map_get_##suffix, KEYLINK_QUERY_##shape(T),     \
                   unsigned long long fallback)                                        \
  KEYLINK_FUNCTION(unsigned long long, map_address_##suffix, KEYLINK_QUERY_##shape(T)) \
  KEYLINK_FUNCTION(int, map_contains_##suffix, KEYLINK_QUERY_##shape(T))               \
  KEYLINK_KEY_AT_##shape(map_key_at_##suffix, T)

/* For a HashSet or HashMap. Values are 64 raw bits, and `value` points to such a word.
 * update applies an `op` of <keylink/mutable.h>, gives its KEYLINK_KEY_... outcome, and writes what
 * the key then holds. find gives 1 or 0, and writes the value, or 0; unless `concurrent`, it may miss
 * what the running kernel writes. erase gives 1 if this call removed the key. */
#define KEYLINK_DECLARE_hash(suffix, shape, T)                                                   \
  KEYLINK_FUNCTION(int, hash_update_##suffix, KEYLINK_QUERY_##shape(T), unsigned long long bits, \
                   int op, void* value)                                                          \
  KEYLINK_FUNCTION(int, hash_find_##suffix, KEYLINK_QUERY_##shape(T), int concurrent,            \
                   void* value)                                                                  \
  KEYLINK_FUNCTION(int, hash_erase_##suffix, KEYLINK_QUERY_##shape(T))

/* Also for a HashSet or HashMap. read gives 1 if a slot below `count` holds a key, and writes three
 * words: the key's low and high bits, zero-extended, and the value. place writes the view of a table
 * like this one in `bytes` bytes of other memory, aligned to 16. In clear, each of `threads` threads
 * does its share. */
#define KEYLINK_DECLARE_slots(suffix, shape, T)                           \
  KEYLINK_EXTERN long long keylink_slots_count(const keylink_view* view); \
  KEYLINK_EXTERN long long keylink_slots_bytes(const keylink_view* view); \
  KEYLINK_FUNCTION(int, slots_read, long long slot, void* words)          \
  KEYLINK_FUNCTION(void, slots_place, void* memory, void* placed)         \
  KEYLINK_FUNCTION(void, slots_clear, long long thread, long long threads)

/* Both give the number of the key's values. range also writes the address of the first to a word. */
#define KEYLINK_DECLARE_multimap(suffix, shape, T)                               \
  KEYLINK_FUNCTION(long long, multimap_count_##suffix, KEYLINK_QUERY_##shape(T)) \
  KEYLINK_FUNCTION(long long, multimap_range_##suffix, KEYLINK_QUERY_##shape(T), void* address)

#define KEYLINK_DECLARE_counter(suffix, shape, T) \
  KEYLINK_FUNCTION(void, counter_add_##suffix, KEYLINK_QUERY_##shape(T))

/* For a MultiMapBuilder. insert gives a KEYLINK_KEY_... outcome. Give `value_bytes` as a constant. */
#define KEYLINK_DECLARE_builder(suffix, shape, T)                                              \
  KEYLINK_FUNCTION(int, builder_insert_##suffix, KEYLINK_QUERY_##shape(T), const void* value, \
                   unsigned value_bytes)

#define KEYLINK_DECLARE(kind, width, suffix, shape, T) KEYLINK_DECLARE_##kind(suffix, shape, T)

/* One step of the function NAME_shape in a table's header, which makes the table's shape constant
 * for the shaped bitcode. It traps on a table of another shape. */
#define KEYLINK_KNOWN_BITS(view, word, mask, bits)           \
  if ((view.words[word] & mask) != bits) __builtin_trap(); \
  view.words[word] = (view.words[word] & ~mask) | bits;

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#if defined(__CUDACC__)
#define KEYLINK_EXTERN extern "C" __device__
#elif defined(__cplusplus)
#define KEYLINK_EXTERN extern "C"
#else
#define KEYLINK_EXTERN extern
#endif

#if defined(__CUDACC__)
#define KEYLINK_INLINE static inline __device__ __attribute__((always_inline, unused))
#else
#define KEYLINK_INLINE static inline __attribute__((always_inline, unused))
#endif

#ifndef KEYLINK_NO_DECLARATIONS
KEYLINK_EXPORTS(KEYLINK_DECLARE)
#endif

#endif
