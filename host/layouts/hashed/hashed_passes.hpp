// Deals the records of a hashed build out to its passes. Each pass has a range of buckets whose
// records fit the scratch.
#pragma once

#include "layouts/hashed/hashed_keys.hpp"

namespace keylink::host {

struct Hands;

class HashedPasses {
 public:
  /// Until a pass has run, its buckets in `table` serve as scratch.
  HashedPasses(Context& context, const HashedKeys& input, const device::Hashed& table);

  u64 count() const { return divide_up(u64{1} << slice_bits_, slices_each_); }
  /// Even. That of pass `count()` is the end.
  u32 first_bucket(u64 pass) const;
  /// The most records that `pairs()` holds.
  u64 room() const { return room_; }

  /// Puts a pass's records in `pairs()`, those with equal high halves in the keys' order. Returns
  /// how many it has, which may be more than `room()`. Passes are loaded in order.
  u64 load(u64 pass);

  Pairs<u32>& pairs() { return buffers_.pairs(); }
  Records records() { return records_in(pairs()); }

 private:
  u64 most_in_pass() const;
  u32 choose_slice_bits() const;
  u64 choose_slices_each() const;
  Records records_in(const Pairs<u32>& pairs) const;
  /// What the first pass lacks of `slices_each_`. With that one short, no later pass writes over
  /// records that still wait.
  u64 missing_slices() const { return count() * slices_each_ - (u64{1} << slice_bits_); }
  Hands hands_of(u64 first, u64 end);
  void deal(u64 first);

  Context& context_;
  const HashedKeys input_;
  const device::Hashed table_;
  const u32 hash_words_;
  const u32 rest_words_;
  const u32 slice_bits_;  // the top bits of a hash, which name its slice of the buckets
  const u64 slices_each_;
  const u64 room_;
  PairBuffers<u32> buffers_;
  std::vector<u64> dealt_;  // the records of each pass so far
};

}  // namespace keylink::host
