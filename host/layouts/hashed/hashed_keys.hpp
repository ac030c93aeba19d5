// The input of a hashed build: keys turned into {hash, payload} records.
#pragma once

#include <functional>

#include <keylink/device/rows.hpp>

#include "arrays/items.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

/// Records as the sort sees them. The key is the hash's high half. The value is the low half,
/// unless it follows from the high one, and then the payload.
struct Records {
  u32* high;
  u32* rest;
  u32 rest_words;
  u32 hash_words;  // in `rest`: 0 or 1
  u32 low_shift;   // with none, what makes the low half of the high one

  KEYLINK_FN u64 hash(u64 i) const {
    return u64{high[i]} << 32 | (hash_words == 0 ? high[i] >> low_shift : rest[i * rest_words]);
  }
  KEYLINK_FN u64 payload(u64 i) const {
    const u32* words = rest + i * rest_words + hash_words;
    return rest_words - hash_words == 2 ? u64{words[1]} << 32 | words[0] : words[0];
  }

  KEYLINK_FN void set(u64 i, u64 hash, u64 payload) const {
    high[i] = u32(hash >> 32);
    u32* words = rest + i * rest_words;
    if (hash_words != 0) words[0] = u32(hash);
    words[hash_words] = u32(payload);
    if (rest_words - hash_words == 2) words[hash_words + 1] = u32(payload >> 32);
  }
};

struct alignas(16) Record {
  u64 hash, payload;
};

/// Keys that the device can read, from position `first` on.
struct HashedWindow {
  Items keys, values;
  u32 layout;
  u32 key_bits;
  u64 seed;
  u64 first;

  KEYLINK_FN u64 hash(u64 i) const {
    if (key_bits != 0) return device::hash_bits(keys.bits(i), key_bits, seed);
    if (layout == device::kHashedRows) return device::Row{keys.at(i), keys.bytes, 0}.hash(seed);
    if (layout == device::kHashed32)
      return device::hash32(u32(keys.integer<u64>(i).bits.low), seed);
    return device::hash64(keys.bits(i), seed);
  }
  KEYLINK_FN Record load(u64 i) const {
    return {hash(i), values.bytes != 0 ? values.bits(i) : first + i};
  }
};

struct HashedKeys {
  Items keys;    // under a user's hash, its results
  Items values;  // the payloads; if these have no bytes, positions are
  u32 layout;
  u32 key_bits;  // if the keys are distances, else 0
  u64 seed;

  u32 hash_bits() const { return key_bits != 0 ? key_bits : layout == device::kHashed32 ? 32 : 64; }

  /// Calls `visit(window)` for consecutive windows of all the keys.
  void each_window(Context& context, const std::function<void(const HashedWindow&)>& visit) const;

  /// Writes the records of all the keys.
  void write(Context& context, const Records& to) const;

  /// The first position from `from` on whose key has this hash, or `kNone`.
  u64 find(Context& context, u64 hash, u64 from) const;
};

}  // namespace keylink::host
