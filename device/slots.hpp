// The buckets of a mutable table. A 32-byte bucket holds slots of one of five forms:
//
//   | key 32 |    | key 32 | value 32 |    | key 64 |    | key 64 | value 64 |
//   | hash 64 | value 64 | key 128 |       for wider keys, and under a user's hash
//
// A slot's first word is its key or hash, or one of three markers. The keys that equal the markers
// live in buckets 0 to 2, as word 0. Bucket 3 holds the table's state, and the 64-byte lines of two
// buckets follow. A table of all ones is empty.
#ifndef KEYLINK_DEVICE_SLOTS_HPP
#define KEYLINK_DEVICE_SLOTS_HPP

#include "atomics.hpp"

namespace keylink::device {

/// A marker is a word of all ones, less its number.
enum Marker : u32 { kVacant = 0, kErased = 1, kBusy = 2, kMarkers = 3 };

[[maybe_unused]] constexpr u32 kStateBucket = 3;
[[maybe_unused]] constexpr u32 kFirstLineBucket = 4;
/// As a slot's offset in its bucket.
[[maybe_unused]] constexpr u32 kNoSlot = 32;

/// What one read of a bucket shows.
struct BucketScan {
  u32 hit = kNoSlot;     // the slot with the word sought
  u32 vacant = kNoSlot;  // the first slot with the marker sought
  bool busy = false;     // some slot is claimed, but not yet written
  u64 value = 0;         // of the hit
  u128 vacant_bits{};    // the vacant slot, or its first 16 bytes
};

struct SlotForm {
  u32 word_bytes;
  u32 slot_bytes;

  KEYLINK_FN static constexpr SlotForm of(u32 key_bytes, u32 value_bytes, bool by_user) {
    if (by_user || key_bytes > 8) return {8, 32};
    const u32 word = key_bytes <= 4 && value_bytes <= 4 ? 4 : 8;
    return {word, value_bytes == 0 ? word : 2 * word};
  }

  KEYLINK_FN bool is_wide() const { return slot_bytes == 32; }
  KEYLINK_FN u64 marker(u32 number) const { return ones(8 * word_bytes) - number; }

  /// Looks for a word, and for the marker `free`.
  KEYLINK_FN BucketScan read(u64 bucket, u64 word, bool concurrent, Marker free = kVacant) const {
    const u128 first = load_pair(bucket, concurrent);
    if (is_wide()) return scan<8, 32>({first.low, first.high, 0, 0}, word, free);
    const u128 second = load_pair(bucket + 16, concurrent);
    const Sector bits{first.low, first.high, second.low, second.high};
    if (slot_bytes == 16) return scan<8, 16>(bits, word, free);
    if (word_bytes == 8) return scan<8, 8>(bits, word, free);
    return slot_bytes == 8 ? scan<4, 8>(bits, word, free) : scan<4, 4>(bits, word, free);
  }

  /// The word and the value in one slot.
  KEYLINK_FN u128 read_slot(u64 slot) const {
    const u128 pair = load_pair(slot & ~u64{15}, true);
    if (slot_bytes >= 16) return pair;
    const u64 bits = ((slot & 8) != 0 ? pair.high : pair.low) >> slot % 8 * 8;
    return {bits & ones(8 * word_bytes), word_bytes == 4 ? bits >> 32 : 0};
  }

  /// Takes a slot that began with `held`. Where the whole slot fits one atomic and `ready`, this
  /// also fills it. Otherwise it marks the slot as busy, and `publish` must follow.
  KEYLINK_FN bool claim(u64 slot, u128 held, u64 word, u64 value, bool ready) const {
#if KEYLINK_SWAPS_PAIRS
    if (slot_bytes == 16 && ready) return swap_pair(slot, held, {word, value});
#endif
    const u32 bytes = slot_bytes == 4 ? 4 : 8;
    const u64 bits = needs_publishing(ready) ? marker(kBusy) : packed(word, value);
    return compare_and_swap(slot, bytes, held.low, bits) == held.low;
  }
  KEYLINK_FN bool needs_publishing(bool ready) const {
    return slot_bytes > (KEYLINK_SWAPS_PAIRS ? 16 : 8) || !ready;
  }

  KEYLINK_FN void publish(u64 slot, u64 word, u64 value, u128 wide_key) const {
    if (slot_bytes <= 8) return store_word(slot, slot_bytes, packed(word, value));
    if (is_wide()) {
      store_pair(slot + 16, wide_key);
      fence();
    }
    store_pair(slot, {word, value});
  }

  /// Follows a read that showed the slot's hash.
  KEYLINK_FN static u128 wide_key(u64 slot, bool concurrent) {
    if (concurrent) fence();
    return load_pair(slot + 16, concurrent);
  }

 private:
  KEYLINK_FN u64 packed(u64 word, u64 value) const {
    return word_bytes == 4 && slot_bytes == 8 ? value << 32 | word : word;
  }

  template <u32 WordBytes, u32 SlotBytes>
  KEYLINK_FN static BucketScan scan(const Sector& bits, u64 word, Marker free) {
    constexpr u64 kOnes = ones(8 * WordBytes);
    BucketScan seen;
    KEYLINK_UNROLL
    for (u32 end = 32; end != 0; end -= SlotBytes) {
      const u32 at = end - SlotBytes;
      const u64 head = bits.word(at / 8) >> at % 8 * 8;
      const bool hit = (head & kOnes) == word;
      const bool vacant = (head & kOnes) == kOnes - free;
      seen.hit = hit ? at : seen.hit;
      const u64 value = SlotBytes > 8 ? bits.word(at / 8 + 1) : head >> 32;
      seen.value = hit ? value : seen.value;
      seen.vacant = vacant ? at : seen.vacant;
      seen.vacant_bits.low = vacant ? (SlotBytes == 4 ? head & kOnes : head) : seen.vacant_bits.low;
      seen.vacant_bits.high = vacant ? value : seen.vacant_bits.high;
      seen.busy |= (head & kOnes) == kOnes - kBusy;
    }
    return seen;
  }
};

}  // namespace keylink::device

#endif
