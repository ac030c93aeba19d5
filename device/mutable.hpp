// Mutable tables: open addressing over the buckets of slots.hpp. A probe reads a key's home bucket,
// then the other half of its line, then further lines by double hashing. It ends at a vacant slot
// or after a bounded number of lines. Inserts take only vacant slots, so none can duplicate a key.
#ifndef KEYLINK_DEVICE_MUTABLE_HPP
#define KEYLINK_DEVICE_MUTABLE_HPP

#include "arithmetic.hpp"
#include "integer.hpp"
#include "rows.hpp"
#include "slots.hpp"

namespace keylink {

/// `unfit` is for an integer that the table's key type cannot hold.
enum class Status : unsigned char { inserted = 0, present = 1, full = 2, unfit = 3 };

namespace device {

struct Update {
  Status status;
  u64 value;  // what the key holds afterwards
};

/// A key as a table stores it, and the word that stands for it in a slot.
struct Entry {
  u128 key;
  u64 word;
  bool fits;
};

struct SameBits {
  u128 key;
  KEYLINK_FN bool operator()(u128 stored) const { return stored == key; }
};

class Probe {
 public:
  KEYLINK_FN Probe(SlotForm form, u32 lines, u64 sought) : word(sought), lines_(lines) {
    constexpr u64 kSeed = 0x9e3779b97f4a7c15ULL;
    constexpr u32 kMostLines = 128;
    const u64 hash = form.word_bytes == 4 ? hash32(u32(word), kSeed) : hash64(word, kSeed);
    bucket = kFirstLineBucket + scale(u32(hash >> 32), 2 * lines);
    spread_ = u32(hash);
    left_ = 2 * (lines < kMostLines ? lines : kMostLines);
    if (word > form.marker(kMarkers)) {
      bucket = u32(form.marker(0) - word);
      word = 0;
      left_ = 1;
    }
  }

  /// The number of lines is prime, so the steps never meet a line twice.
  KEYLINK_FN bool advance() {
    if (--left_ == 0) return false;
    bucket ^= 1;
    if (left_ % 2 == 0) {
      const u32 step = 1 + scale(spread_ * 0x9e3779b9U, lines_ - 1);
      const u32 line = (bucket - kFirstLineBucket) / 2 + step;
      bucket = kFirstLineBucket + 2 * (line < lines_ ? line : line - lines_) + bucket % 2;
    }
    return true;
  }

  u64 word;
  u32 bucket;

 private:
  u32 lines_, spread_, left_;
};

struct Mutable {
  Common common;  // `count` is the capacity
  u128 mask;      // the bits of a key that count
  u32 lines;
  u32 value_kind;

  /// Twice as many slots as the capacity, in a prime number of lines.
  KEYLINK_FN static constexpr u64 lines_for(u64 capacity, SlotForm form) {
    for (u64 lines = (capacity * form.slot_bytes + 31) / 32;; ++lines) {
      bool prime = lines >= 2;
      for (u64 factor = 2; prime && factor * factor <= lines; ++factor) prime = lines % factor != 0;
      if (prime) return lines;
    }
  }
  /// The memory of the buckets, which begins `kHeaderBytes` after the view's address.
  KEYLINK_FN static constexpr u64 bytes_for(u64 lines) {
    return (kFirstLineBucket + 2 * lines) * 32;
  }

  KEYLINK_FN SlotForm form() const {
    return SlotForm::of(common.key_bytes, common.value_bytes, common.layout == kMutableByUser);
  }
  KEYLINK_FN Arithmetic arithmetic() const { return {value_kind, common.value_bytes}; }
  KEYLINK_FN u64 address_of(u64 bucket) const {
    return common.address + kHeaderBytes + bucket * 32;
  }
  KEYLINK_FN u64 last_id_address() const { return address_of(kStateBucket); }
  /// Of a word that an insert clears when it finds the table full.
  KEYLINK_FN u64 never_full_address() const { return address_of(kStateBucket) + 8; }

  KEYLINK_FN static Entry hashed_entry(u128 key, u64 hash) { return {key, hash >> 1, true}; }
  KEYLINK_FN Entry entry(u128 bits) const {
    const u128 key{bits.low & mask.low, bits.high & mask.high};
    return form().is_wide() ? hashed_entry(key, mix(key.low ^ mix(~key.high)))
                            : Entry{key, key.low, true};
  }
  KEYLINK_FN Entry entry(Integer query) const {
    if (common.has(kRowKeys)) trap();
    Entry result = entry(query.bits);
    const Integer held = Integer::from_bytes(result.key, common.key_bytes, common.has(kSignedKeys));
    result.fits = held.bits == query.bits && held.negative == query.negative;
    return result;
  }
  KEYLINK_FN Entry entry(const void* data, u32 bytes) const {
    if (bytes != common.key_bytes) trap();
    const Row row{data, bytes, 0};
    return entry(u128{u64{row.word(4)} << 32 | row.word(0), u64{row.word(12)} << 32 | row.word(8)});
  }

  struct Found {
    u64 slot;  // its address, or 0
    u64 value;
  };

  /// `same(stored key)` confirms a wide slot. Unless `concurrent`, writes by this kernel may be
  /// missed.
  template <class Same>
  KEYLINK_FN Found find(const Entry& key, const Same& same, bool concurrent) const {
    if (!key.fits) return {};
    Probe probe(form(), lines, key.word);
    KEYLINK_NO_UNROLL
    do {
      const u64 bucket = address_of(probe.bucket);
      const BucketScan seen = form().read(bucket, probe.word, concurrent);
      if (is_hit(seen, bucket, same, concurrent)) return {bucket + seen.hit, trimmed(seen.value)};
      if (seen.vacant != kNoSlot) break;
    } while (probe.advance());
    return {};
  }

  template <class Same>
  KEYLINK_FN Update update(const Entry& key, const Same& same, u64 bits, Op op) const {
    if (!arithmetic().allows(op)) trap();
    if (!key.fits) return {Status::unfit, 0};
    const u64 given = trimmed(bits);
    const bool has_value = common.value_bytes != 0;
    const Placed placed = place(key, same, given, has_value && op == Op::number);
    if (placed.status != Status::present || !has_value) return {placed.status, placed.value};
    return {Status::present, arithmetic().apply(op, placed.value_address, placed.value, given)};
  }

  struct Placed {
    Status status;
    u64 value;
    u64 value_address;  // if present
  };

  /// Finds the key, or inserts it with `value`, or if `numbered`, with that plus the next ID.
  template <class Same>
  KEYLINK_FN Placed place(const Entry& key, const Same& same, u64 value, bool numbered) const {
    const SlotForm slots = form();
    KEYLINK_NO_UNROLL
    for (Probe probe(slots, lines, key.word);;) {
      const u64 bucket = address_of(probe.bucket);
      const BucketScan seen = slots.read(bucket, probe.word, true);
      if (is_hit(seen, bucket, same, true)) {
        return {Status::present, trimmed(seen.value), bucket + seen.hit + slots.word_bytes};
      }
      if (seen.busy) continue;  // it may be for this key
      if (seen.vacant == kNoSlot) {
        if (probe.advance()) continue;
        store_word(never_full_address(), 8, 0);
        return {Status::full, 0, 0};
      }
      const u64 slot = bucket + seen.vacant;
      if (!slots.claim(slot, seen.vacant_bits, probe.word, value, !numbered)) continue;
      if (numbered) value = trimmed(fetch_add(last_id_address(), 8, 1) + 1 + value);
      if (slots.needs_publishing(!numbered)) slots.publish(slot, probe.word, value, key.key);
      return {Status::inserted, value, 0};
    }
  }

  /// Whether this call removed the key. No probe passes a marker key's bucket, so that is vacated.
  template <class Same>
  KEYLINK_FN bool erase(const Entry& key, const Same& same) const {
    const u64 slot = find(key, same, true).slot;
    if (slot == 0) return false;
    const bool own = slot < address_of(kStateBucket);
    const u64 word = own ? 0 : key.word;
    return compare_and_swap(slot, form().word_bytes, word,
                            form().marker(own ? kVacant : kErased)) == word;
  }

  KEYLINK_FN u64 slot_count() const { return bytes_for(lines) / 32 * (32 / form().slot_bytes); }
  KEYLINK_FN u64 slot_address(u64 index) const { return address_of(0) + index * form().slot_bytes; }

  struct Contents {
    u32 marker;  // `kMarkers` if the slot holds a key
    Entry entry;
    u64 value;
    KEYLINK_FN bool used() const { return marker == kMarkers; }
  };

  KEYLINK_FN Contents contents(u64 index) const {
    const SlotForm slots = form();
    const u64 bucket = index * slots.slot_bytes / 32;
    if (index >= slot_count() || bucket == kStateBucket) return {kVacant, {}, 0};
    const u128 slot = slots.read_slot(slot_address(index));
    if (slot.low > slots.marker(kMarkers)) return {u32(slots.marker(0) - slot.low), {}, 0};
    const u64 word = bucket < kStateBucket ? slots.marker(u32(bucket)) : slot.low;
    const u128 key =
        slots.is_wide() ? SlotForm::wide_key(slot_address(index), true) : u128{word, 0};
    return {kMarkers, {key, word, true}, trimmed(slot.high)};
  }

  /// Each of `threads` threads does its share. A barrier must follow.
  KEYLINK_FN void clear(u64 thread, u64 threads) const {
    if (thread >= threads) return trap();
    KEYLINK_NO_UNROLL
    for (u64 at = 16 * thread; at < bytes_for(lines); at += 16 * threads) {
      store_pair(address_of(0) + at, {~u64{0}, ~u64{0}});
    }
  }

  KEYLINK_FN u64 trimmed(u64 value) const {
    return common.value_bytes == 8 ? value : common.value_bytes == 4 ? u32(value) : 0;
  }

 private:
  template <class Same>
  KEYLINK_FN bool is_hit(const BucketScan& seen, u64 bucket, const Same& same,
                         bool concurrent) const {
    return seen.hit != kNoSlot &&
           (!form().is_wide() || same(SlotForm::wide_key(bucket, concurrent)));
  }
};

/// Traps unless the view has this layout.
KEYLINK_FN Mutable read_mutable(const keylink_view& view, LayoutId layout = kMutable) {
  auto table = read_view<Mutable>(view);
  if (table.common.layout != layout) trap();
  table.common.layout = layout;  // as a constant, from which the compiler can tell the slot form
  return table;
}

/// The view of a table like this one in other memory, which is aligned to 16 bytes or more.
KEYLINK_FN keylink_view placed_at(keylink_view view, const void* memory) {
  view.words[0] = reinterpret_cast<u64>(memory) - kHeaderBytes;
  return view;
}

}  // namespace device
}  // namespace keylink

#endif
