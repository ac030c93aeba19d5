// Chooses a hashed table's slot format and sizes. They follow from the counts alone, so the block
// can be allocated before any key is read.
#pragma once

#include "runtime/words.hpp"

namespace keylink::host {

struct HashedNeeds {
  u64 count;
  u32 hash_bits;  // 32 or 64, or a packed table's `key_bits`
  u32 payload_bits;
  bool fingerprint_will_do;  // a slot need not identify its key
  bool is_packed;
};

struct HashedPlan {
  u64 seed;
  u32 slots;
  u32 buckets;
  u32 spill_homes;
  u64 spill_entries;
  u64 most_spilled;      // beyond this, the attempt has failed
  u64 fingerprint_mask;  // the hash bits in a slot that does not identify its key, else 0
};

/// Each attempt has its own seed. Later ones also leave more room to spill, and the last few leave
/// room for every key.
constexpr u32 kHashedAttempts = 10;

HashedPlan plan_hashed(const HashedNeeds& needs, u32 attempt);

/// The bytes of the first attempt's buckets and spill array, or `kNone` if the keys are too many.
u64 slot_bytes(const HashedNeeds& needs);

}  // namespace keylink::host
