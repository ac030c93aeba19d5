#include "mutable/slot_scans.hpp"

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

using device::Mutable;

/// Calls `pass(bucket's address)` for each bucket that the probe for the key in `slot` passes,
/// until that returns false. Returns the buckets read.
template <class Pass>
KEYLINK_FN u64 walk_probe(const Mutable& table, u64 slot, u64 word, const Pass& pass) {
  const u64 own = slot * table.form().slot_bytes / 32;
  device::Probe probe(table.form(), table.lines, word);
  u64 reads = 1;
  while (probe.bucket != own && pass(table.address_of(probe.bucket)) && probe.advance()) ++reads;
  return reads;
}

KEYLINK_FN u64 probe_length(const Mutable& table, u64 slot) {
  const Mutable::Contents contents = table.contents(slot);
  return contents.used() ? walk_probe(table, slot, contents.entry.word, [](u64) { return true; })
                         : 0;
}

/// Counts a bucket's slots whose first word is from `least` to `most`. It takes the bucket whole
/// and has no branch, which on the CPU is several times as fast as reading each slot's contents.
struct CountWords {
  Mutable table;
  u64 least, most;
  KEYLINK_FN u64 operator()(u64 bucket) const {
    const device::SlotForm form = table.form();
    const device::Sector bits = device::load_sector(table.address_of(bucket));
    u32 count = 0;
    KEYLINK_UNROLL
    for (u32 at = 0; at < 32; at += 4) {
      const u64 word = bits.word(at / 8) >> at % 8 * 8 & device::ones(8 * form.word_bytes);
      count += u32((at & (form.slot_bytes - 1)) == 0) & u32(word - least <= most - least);
    }
    return bucket == device::kStateBucket ? 0 : count;
  }
};

u64 count_words(Context& context, const Mutable& table, u64 least, u64 most) {
  return sum_over(context, Mutable::bytes_for(table.lines) / 32, CountWords{table, least, most});
}

/// Appends the keys and values of `Slots` slots to the outputs, whose next place is `*next`.
template <u32 Slots>
struct WriteItems {
  Mutable table;
  Items keys, values;
  u64* next;
  KEYLINK_FN void operator()(u64 group) const {
    Mutable::Contents held[Slots];
    u32 count = 0;
    for (u32 n = 0; n < Slots; ++n) {
      held[count] = table.contents(group * Slots + n);
      count += u32(held[count].used());
    }
    if (count == 0) return;
    u64 place = atomic_add(next, Slots == 1 ? 1 : count);
    for (u32 n = 0; n < Slots && n < count; ++n, ++place) {
      if (place < keys.count) keys.set_word(place, held[n].entry.key);
      if (place < values.count) values.set_bits(place, held[n].value);
    }
  }
};

struct Distinct {
  KEYLINK_FN bool operator()(u128 /*stored*/) const { return false; }
};

/// Moves a key to the first erased slot that its probe passes. Only this thread vacates its slot.
struct MoveCloser {
  Mutable table;
  KEYLINK_FN void operator()(u64 slot) const {
    const Mutable::Contents held = table.contents(slot);
    if (!held.used()) return;
    const device::SlotForm form = table.form();
    walk_probe(table, slot, held.entry.word, [&](u64 bucket) {
      const device::BucketScan seen = form.read(bucket, held.entry.word, true, device::kErased);
      const u64 target = bucket + seen.vacant;
      if (seen.vacant == device::kNoSlot ||
          !form.claim(target, seen.vacant_bits, held.entry.word, held.value, true)) {
        return true;
      }
      if (form.needs_publishing(true))
        form.publish(target, held.entry.word, held.value, held.entry.key);
      device::store_word(table.slot_address(slot), form.word_bytes, form.marker(device::kErased));
      return false;
    });
  }
};

/// Marks as busy the erased slots that a probe must still get past.
struct MarkPassed {
  Mutable table;
  KEYLINK_FN void operator()(u64 slot) const {
    const Mutable::Contents held = table.contents(slot);
    if (!held.used()) return;
    const device::SlotForm form = table.form();
    walk_probe(table, slot, held.entry.word, [&](u64 bucket) {
      for (u64 at = bucket; at < bucket + 32; at += form.slot_bytes) {
        if (form.read_slot(at).low != form.marker(device::kErased)) continue;
        device::store_word(at, form.word_bytes, form.marker(device::kBusy));
      }
      return true;
    });
  }
};

struct VacateUnmarked {
  Mutable table;
  KEYLINK_FN void operator()(u64 slot) const {
    const u32 marker = table.contents(slot).marker;
    if (marker != device::kErased && marker != device::kBusy) return;
    const device::SlotForm form = table.form();
    device::store_word(table.slot_address(slot), form.word_bytes,
                       form.marker(marker == device::kBusy ? device::kErased : device::kVacant));
  }
};

}  // namespace

u64 count_keys(Context& context, const Mutable& table) {
  return count_words(context, table, 0, table.form().marker(device::kMarkers));
}

u64 count_erased(Context& context, const Mutable& table) {
  const u64 erased = table.form().marker(device::kErased);
  return count_words(context, table, erased, erased);
}

keylink_statistics statistics_of(Context& context, const Mutable& table) {
  const auto buffer = context.filled<u64>(1, 0xff);
  u64* longest = buffer.get();  // complemented
  const u64 reads = sum_over(context, table.slot_count(), [=] KEYLINK_LAMBDA(u64 slot) {
    const u64 length = probe_length(table, slot);
    if (length > 1) atomic_min(longest, ~length);
    return length;
  });
  keylink_statistics result{};
  result.keys = i64(count_keys(context, table));
  result.erased = i64(count_erased(context, table));
  result.slots = i64(u64{table.lines} * 64 / table.form().slot_bytes);
  result.mean_probe = result.keys == 0 ? 0 : double(reads) / double(result.keys);
  result.longest_probe = std::max<i64>(i64(~context.read(longest)), result.keys == 0 ? 0 : 1);
  return result;
}

void write_items(Context& context, const Mutable& table, const Items& keys, const Items& values) {
  const auto next = context.filled<u64>(1, 0);
  if (context.on_gpu())
    return for_each(context, table.slot_count(), WriteItems<1>{table, keys, values, next.get()});
  // A CPU's threads would queue on the counter if each key took its own place.
  constexpr u32 kSlots = 128;
  for_each(context, divide_up(table.slot_count(), kSlots),
           WriteItems<kSlots>{table, keys, values, next.get()});
}

bool reinsert(Context& context, const Mutable& from, const Mutable& to) {
  const u64 lost = find_first(context, from.slot_count(), [=] KEYLINK_LAMBDA(u64 slot) {
    const Mutable::Contents held = from.contents(slot);
    return held.used() &&
           to.place(held.entry, Distinct{}, held.value, false).status == Status::full;
  });
  context.copy(reinterpret_cast<void*>(to.last_id_address()), context.device(),
               reinterpret_cast<void*>(from.last_id_address()), context.device(), sizeof(u64));
  return lost == kNone;
}

void purge_erased(const Context& context, const Mutable& table) {
  for_each(context, table.slot_count(), MoveCloser{table});
  // An insert would wait for ever on a mark that was left behind.
  for_each(context, table.slot_count(), MarkPassed{table}, Interrupts::ignored);
  for_each(context, table.slot_count(), VacateUnmarked{table}, Interrupts::ignored);
}

}  // namespace keylink::host
