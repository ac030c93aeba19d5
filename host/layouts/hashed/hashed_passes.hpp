// Partitions the records of a hashed build among its passes. Each pass writes a range of buckets
// whose records fit the scratch.
#pragma once

#include "layouts/hashed/hashed_keys.hpp"

namespace keylink::host {

struct Partitions;

class HashedPasses {
 public:
  /// Records that wait for a later pass are parked in the buckets of `table` that no pass has
  /// written yet, which saves reading the keys again for each pass.
  HashedPasses(Context& context, const HashedKeys& input, const device::Hashed& table);

  /// The top bits of a hash, which name its pass.
  u32 bits() const { return bits_; }
  u64 count() const { return u64{1} << bits_; }
  /// Always even, so that a pass has whole lines. Pass `count()` gives the end of the buckets.
  u32 first_bucket(u64 pass) const { return u32(pass * (table_.buckets >> bits_)); }
  /// The most records that `pairs()` holds.
  u64 room() const { return room_; }

  /// Puts a pass's records in `pairs()`, those with equal high halves in the keys' order. Returns
  /// how many it has, which may be more than `room()`. Passes are loaded in order.
  u64 load(u64 pass);

  Pairs<u32>& pairs() { return pairs_; }
  Records records() const;

 private:
  u32 choose_bits() const;
  u64 room_for_lines() const;
  Partitions partitions_of(u64 first, u64 end) const;
  /// Sweeps the keys once, for pass `first` and as many later ones as there is room to park.
  void partition_from(u64 first);
  void take_parked(u64 pass);

  Context& context_;
  const HashedKeys input_;
  const device::Hashed table_;
  const u32 hash_words_;
  const u32 rest_words_;
  const u32 bits_;
  const u64 room_;
  const PairBuffers<u32> buffers_;
  Pairs<u32> pairs_;                // of the pass that is loaded
  std::vector<u64> record_counts_;  // the records of each pass so far
};

}  // namespace keylink::host
