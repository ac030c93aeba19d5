/* Sets of keys that are given by a rule, such as "all 40-bit words with 14 ones", and their index.
 *
 * A key is a row of sites, with site 0 in its lowest bits. A rule never changes: each call makes a
 * new one. Any thread may use a rule. */
#ifndef KEYLINK_RULE_H
#define KEYLINK_RULE_H

#include <keylink/keylink.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct keylink_rule keylink_rule;

/* Every key in which site i has one of the values 0 to values[i] - 1, in bits[i] bits. A NULL
 * `values` means 2 for all, and a NULL `bits` the fewest. The sites take at most 128 bits. */
KEYLINK_API keylink_status keylink_rule_create(int64_t sites, const int64_t* values,
                                               const int64_t* bits, keylink_rule** rule);
/* Frees a rule, or does nothing for NULL. */
KEYLINK_API void keylink_rule_destroy(keylink_rule* rule);

/* A condition on the sum of the sites' charges. Zero it, and set `size`. */
typedef struct keylink_sum {
  size_t size;
  const int64_t* charges; /* row by row */
  int64_t rows;           /* one for each site, or one for all */
  /* With 0, a row is one charge, which multiplies the site's value. Otherwise it has the charge of
   * each value, and this is the most values that a site has. */
  int64_t columns;
  int64_t least, most; /* the sum lies between these, or is one of them */
  int64_t modulus;     /* if not 0, it need only be congruent to such a number */
} keylink_sum;

/* The keys of `rule` that meet the condition. */
KEYLINK_API keylink_status keylink_rule_sum(const keylink_rule* rule, const keylink_sum* sum,
                                            keylink_rule** narrower);
/* The keys of `rule`, except those in which all of the `count` sites have their given values. */
KEYLINK_API keylink_status keylink_rule_forbid(const keylink_rule* rule, int64_t count,
                                               const int64_t* sites, const int64_t* values,
                                               keylink_rule** narrower);
/* The keys of either of two rules over the same sites. */
KEYLINK_API keylink_status keylink_rule_union(const keylink_rule* first, const keylink_rule* second,
                                              keylink_rule** either);

typedef struct keylink_rule_info {
  size_t size;       /* set by the caller */
  uint64_t count[3]; /* of the keys, lowest word first; it is at most 2^128 */
  int32_t bits;      /* that the sites take */
  int32_t width;     /* the most states that the rule's automaton has at one site */
} keylink_rule_info;

KEYLINK_API keylink_status keylink_rule_get_info(const keylink_rule* rule, keylink_rule_info* info);

/* The index of the rule's keys in ascending order, by default on the CPU. `key_type` is an integer
 * type that can hold every key. */
KEYLINK_API keylink_status keylink_rule_build(const keylink_rule* rule, keylink_dtype key_type,
                                              const keylink_options* options,
                                              keylink_table** table);

#ifdef __cplusplus
}
#endif

#endif
