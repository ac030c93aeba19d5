// The hashed layout: any keys, one sector per lookup.
//
// The hash's high half picks a 32-byte bucket. The bucket implies those bits, so a slot holds only
// the hash's low bits above the payload, split into a low word and a tag:
//
//   slots   bucket, from bit 0                                slot bits
//     7     | low 32 x 7       | tag  4 x 7 | control 4 |         36
//     6     | low 32 x 6       | tag 10 x 6 | control 4 |         42
//     5     | low 32 x 5 | tag 16 x 5, 12 unused | control 4 |    48, for packed.hpp alone
//     3     | low 64 x 3       | tag 20 x 3 | control 4 |         84
//     2     | low 64 x 2 | tag 60, 4 unused | tag 60 | control 4 |  124
//
// Unused slots repeat slot 0. A full bucket overflows into its neighbour in the 64-byte line, and
// then into the spill array: {hash, payload} entries ordered by the hash's high half, each at or
// after a home that is proportional to it. Gaps there repeat the next entry.
#ifndef KEYLINK_DEVICE_HASHED_HPP
#define KEYLINK_DEVICE_HASHED_HPP

#include "descriptor.hpp"
#include "hash.hpp"

namespace keylink::device {

enum Control : u32 { kEmpty = 1, kInNeighbour = 2, kInSpill = 4 };

KEYLINK_FN u32 control_of(const Sector& bucket) { return u32(bucket.w3 >> 60); }

template <u32 Slots>
struct SlotFormat {
  static constexpr u32 kLowBits = Slots > 3 ? 32 : 64;
  static constexpr u32 kTagBits = Slots == 2 ? 60 : Slots == 5 ? 16 : 252 / Slots - kLowBits;

  /// Where in the bucket a slot's tag begins.
  KEYLINK_FN static constexpr u32 tag_at(u32 slot) {
    return Slots * kLowBits + slot * (Slots == 2 ? 64 : kTagBits);
  }
  KEYLINK_FN static u64 low_in(const Sector& bucket, u32 slot) {
    return bucket.word(slot * kLowBits / 64) >> slot * kLowBits % 64 & ones(kLowBits);
  }
  KEYLINK_FN static u64 tag_in(const Sector& bucket, u32 slot) {
    return bucket.word(tag_at(slot) / 64) >> tag_at(slot) % 64 & ones(kTagBits);
  }
  KEYLINK_FN static u64 low_of(u64 hash, u32 payload_bits) {
    return hash << 1 << (payload_bits - 1) & ones(kLowBits);
  }
  KEYLINK_FN static u64 tag_of(u64 hash, u32 payload_bits) {
    return hash >> (kLowBits - payload_bits) & ones(kTagBits);
  }

  KEYLINK_FN static Match match(const Sector& bucket, u64 hash, u32 payload_bits) {
    const u64 low = low_of(hash, payload_bits);
    const u64 tag = tag_of(hash, payload_bits);
    const u64 largest = ones(payload_bits) & ones(kLowBits);
    Match result = miss();
    KEYLINK_UNROLL
    for (u32 slot = 0; slot < Slots; ++slot) {
      const u64 payload = low_in(bucket, slot) ^ low;
      const bool equal = (payload <= largest) & (tag_in(bucket, slot) == tag);
      result = {equal || result.found, equal ? payload : result.payload};
    }
    return result;
  }
};

/// Confirms every candidate, for integer keys, which their hash identifies.
struct AnyCandidate {
  KEYLINK_FN bool operator()(u64 /*position*/) const { return true; }
};

struct Hashed {
  Common common;
  u64 seed;
  u64 spill;      // offset of the spill array
  u64 spill_end;  // its entries in use
  u32 spill_homes;
  u32 buckets;  // even
  u32 slots;
  u32 payload_bits;

  KEYLINK_FN u64 bucket_address(u32 bucket) const {
    return common.address + kHeaderBytes + u64{bucket} * 32;
  }
  KEYLINK_FN u64 spill_address(u64 entry) const { return common.address + spill + entry * 16; }
  /// Homes lie on sector boundaries.
  KEYLINK_FN u64 spill_home(u32 high) const { return u64{scale(high, spill_homes)} * 2; }

  /// Where slots are too narrow to identify a key, keys that would share one all spill. So a match
  /// in a bucket is the only candidate.
  template <class Confirm>
  KEYLINK_FN Match find(u64 hash, const Confirm& confirm) const {
    bool spilled = false;
    // The test for fewer than 5 keeps this chain from becoming a jump table, which is slower.
    const Match candidate = slots == 7   ? find_in_line<7>(hash, spilled)
                            : slots == 3 ? find_in_line<3>(hash, spilled)
                            : slots < 5  ? find_in_line<2>(hash, spilled)
                            : slots == 6 ? find_in_line<6>(hash, spilled)
                                         : find_in_line<5>(hash, spilled);
    if (candidate.found) return {confirm(candidate.payload), candidate.payload};
    if (!spilled) return miss();
    const u32 high = u32(hash >> 32);
    KEYLINK_NO_UNROLL
    for (u64 at = spill_home(high); at < spill_end; ++at) {
      const auto entry = load<u128>(spill_address(at));
      if (entry.low == hash && confirm(entry.high)) return {true, entry.high};
      if (u32(entry.low >> 32) > high) break;
    }
    return miss();
  }

 private:
  template <u32 Slots>
  KEYLINK_FN Match find_in_line(u64 hash, bool& spilled) const {
    u32 bucket = scale(u32(hash >> 32), buckets);
    KEYLINK_NO_UNROLL
    for (bool home = true;; home = false, bucket ^= 1) {
      const Sector sector = load_sector(bucket_address(bucket));
      const Match match = SlotFormat<Slots>::match(sector, hash, payload_bits);
      const u32 control = control_of(sector);
      if (match.found && (control & kEmpty) == 0) return match;
      if (home) spilled = (control & kInSpill) != 0;
      if (!home || (control & kInNeighbour) == 0) return miss();
    }
  }
};

}  // namespace keylink::device

#endif
