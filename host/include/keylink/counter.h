/* Estimates how many distinct keys were added, from the host or from kernels, by HyperLogLog.
 *
 * keylink_merge and keylink_clear work on a counter, and it moves, saves and loads as any table
 * does. */
#ifndef KEYLINK_COUNTER_H
#define KEYLINK_COUNTER_H

#include <keylink/mutable.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A counter of 2^precision bytes, by default on the CPU, whose relative error is about
 * 1.04 / sqrt(2^precision). The precision is 4 to 18. With any integer `key_type` it counts
 * integers of every type, by value; otherwise, rows of that type. */
KEYLINK_API keylink_status keylink_counter_create(keylink_dtype key_type, int32_t precision,
                                                  const keylink_options* options,
                                                  keylink_table** table);

/* Queued as keylink_find is. */
KEYLINK_API keylink_status keylink_counter_add(keylink_table* table, const keylink_array* keys,
                                               void* stream);

KEYLINK_API keylink_status keylink_counter_estimate(const keylink_table* table, double* result,
                                                    void* stream);

#ifdef __cplusplus
}
#endif

#endif
