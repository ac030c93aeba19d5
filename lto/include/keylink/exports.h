/* The device functions that a kernel can link with. This header is C, and suits NVRTC.
 *
 * A name is keylink_<kind>_<operation>_<query type>, as in keylink_index_find_u64. It is defined in
 * the module <kind>_<width>, here "index_64". An integer query works on a table of any integer
 * keys, and is compared by value. */
#ifndef KEYLINK_EXPORTS_H
#define KEYLINK_EXPORTS_H

#include <keylink/device/view.h>

/* clang-format off */

/* The query types: X(kind, width, suffix, shape, type). */
#define KEYLINK_QUERY_TYPES(X, kind)                  \
  X(kind, 32,  u32,  SCALAR, unsigned)                \
  X(kind, 32,  i32,  SCALAR, int)                     \
  X(kind, 64,  u64,  SCALAR, unsigned long long)      \
  X(kind, 64,  i64,  SCALAR, long long)               \
  X(kind, 128, u128, PAIR,   unsigned long long)      \
  X(kind, 128, i128, PAIR,   long long)               \
  X(kind, row, row,  ROW,    void)

/* Every query type of every kind of table. */
#define KEYLINK_EXPORTS(X)      \
  KEYLINK_QUERY_TYPES(X, index) \
  KEYLINK_QUERY_TYPES(X, map)

/* How each shape passes a query. Give a row's `bytes` as a constant, so that its loops unroll. */
#define KEYLINK_QUERY_SCALAR(T) T key
#define KEYLINK_QUERY_PAIR(T) unsigned long long low, T high
#define KEYLINK_QUERY_ROW(T) const T* row, unsigned bytes

/* find gives a position or -1. contains gives 1 or 0. */
#define KEYLINK_DECLARE_index(suffix, table, query)                \
  KEYLINK_EXTERN long long keylink_index_find_##suffix(table, query); \
  KEYLINK_EXTERN int keylink_index_contains_##suffix(table, query);

/* get gives a value of up to 8 bytes in the low bytes of a word of zeros, or `fallback`.
 * address gives the address of a larger value, or 0. */
#define KEYLINK_DECLARE_map(suffix, table, query)                                  \
  KEYLINK_EXTERN unsigned long long keylink_map_get_##suffix(table, query,         \
                                                             unsigned long long fallback); \
  KEYLINK_EXTERN unsigned long long keylink_map_address_##suffix(table, query);    \
  KEYLINK_EXTERN int keylink_map_contains_##suffix(table, query);

/* key_at traps if the table has no such position, stores no keys, or the type cannot hold the key.
 * Scalar functions have a second form, as in keylink_index_find_block_u64, which takes the address
 * of the table's block in place of its view. */
#define KEYLINK_DECLARE_SCALAR(kind, suffix, T)                                                  \
  KEYLINK_EXTERN T keylink_##kind##_key_at_##suffix(const keylink_view* view, long long position); \
  KEYLINK_EXTERN T keylink_##kind##_key_at_block_##suffix(unsigned long long block,              \
                                                          long long position);                   \
  KEYLINK_DECLARE_##kind(block_##suffix, unsigned long long block, T key)
#define KEYLINK_DECLARE_PAIR(kind, suffix, T)                                    \
  KEYLINK_EXTERN void keylink_##kind##_key_at_##suffix(const keylink_view* view, \
                                                       long long position, void* key);
#define KEYLINK_DECLARE_ROW(kind, suffix, T)                                     \
  KEYLINK_EXTERN void keylink_##kind##_key_at_##suffix(const keylink_view* view, \
                                                       long long position, T* row, unsigned bytes);

#define KEYLINK_DECLARE(kind, width, suffix, shape, T)                              \
  KEYLINK_DECLARE_##kind(suffix, const keylink_view* view, KEYLINK_QUERY_##shape(T)) \
  KEYLINK_DECLARE_##shape(kind, suffix, T)

/* clang-format on */

#if defined(__CUDACC__)
#define KEYLINK_EXTERN extern "C" __device__
#elif defined(__cplusplus)
#define KEYLINK_EXTERN extern "C"
#else
#define KEYLINK_EXTERN extern
#endif

#ifndef KEYLINK_NO_DECLARATIONS
KEYLINK_EXPORTS(KEYLINK_DECLARE)
#endif

#endif
