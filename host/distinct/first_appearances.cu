#include "distinct/first_appearances.hpp"

#include "counter/counter.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {

/// A hash table with linear probing. A slot is {label, first position}, and later {label, code}.
/// The label of a key of up to 8 bytes identifies it, and that of a wider one is a hash.
struct FirstTable {
  /// More probes mean that the estimate was too low.
  static constexpr u32 kMostProbes = 1024;

  u128* slots;  // `slot_count`, and one more for the label that looks like an empty slot
  u32 slot_count;
  u32 partition, partitions;
  u64 seed;
  u64 mask;

  KEYLINK_FN u64 label_of(const Items& keys, u64 i) const {
    return keys.bytes <= 8 && mask == 0 ? device::mix(keys.bits(i) ^ seed)
                                        : device::Row{keys.at(i), keys.bytes, mask}.hash(seed);
  }
  KEYLINK_FN bool holds(u64 label) const {
    return device::scale(u32(label), partitions) == partition;
  }
  KEYLINK_FN u32 home(u64 label) const {
    return label == kNone ? slot_count : device::scale(device::top_bits(label), slot_count);
  }
  KEYLINK_FN u32 after(u32 at) const { return at + 1 == slot_count ? 0 : at + 1; }

  /// False if the label finds no slot.
  KEYLINK_FN bool insert(u64 label, u64 position) const {
    u32 at = home(label);
    for (u32 probe = 0; probe < kMostProbes; ++probe, at = after(at)) {
      u64 seen = atomic_load(&slots[at].low);
      const u64 first = atomic_load(&slots[at].high);
      if (seen == kNone) seen = atomic_replace(&slots[at].low, kNone, label);
      if (seen != kNone && seen != label) continue;
      if (position < first) atomic_lower(&slots[at].high, position);
      return true;
    }
    return false;
  }

  /// The label is in the table, which no thread is writing.
  KEYLINK_FN u64 find(u64 label) const {
    for (u32 at = home(label);; at = after(at)) {
      const auto slot = device::load<u128>(reinterpret_cast<u64>(slots + at));
      if (slot.low == label) return slot.high;
    }
  }
};

namespace {

/// A table for every one of this many keys still fits a GPU's cache.
constexpr u64 kFewKeys = u64{1} << 20;

struct Insert {
  FirstTable table;
  Items keys;
  u64 first;
  u64* has_room;

  KEYLINK_FN void operator()(u64 i) const {
    const u64 label = table.label_of(keys, i);
    if (table.holds(label) && !table.insert(label, first + i)) atomic_min(has_room, 0);
  }
};

/// Whether a key differs from the first with its label.
struct Collides {
  FirstTable table;
  Items keys;

  KEYLINK_FN bool operator()(u64 i) const {
    const u64 label = table.label_of(keys, i);
    const u64 first = table.holds(label) ? table.find(label) : i;
    return first != i && !same_rows({keys.at(i), keys.bytes, table.mask},
                                    {keys.at(first), keys.bytes, table.mask});
  }
};

struct MarkSlot {
  const u128* slots;
  Marks marks;

  KEYLINK_FN void operator()(u64 at) const {
    const u64 first = slots[at].high;
    if (first != kNone) atomic_or(marks.bits + first / 64, u64{1} << first % 64);
  }
};

struct NumberSlot {
  u128* slots;
  Marks marks;
  const u64* places;

  KEYLINK_FN void operator()(u64 at) const {
    const u64 first = slots[at].high;
    if (first == kNone) return;
    slots[at].high = places != nullptr ? places[marks.rank(first)] : marks.rank(first);
  }
};

/// Counters for each code. Few codes get several each, so that threads seldom queue on one.
struct Tallies {
  u64* words;  // or null
  u64 codes;
  u32 copies;

  KEYLINK_FN void count(u64 code, u64 i) const {
    // Keys that are counted at once are near one another on a GPU, and far apart on a CPU.
    const u32 copy = u32(i >> (KEYLINK_ON_GPU ? 8 : 16)) % copies;
    if (words != nullptr) atomic_count(words + copy * codes + code);
  }
};

struct WriteCode {
  FirstTable table;
  Items keys;
  Items codes;
  Tallies tallies;

  KEYLINK_FN void operator()(u64 i) const {
    const u64 label = table.label_of(keys, i);
    if (!table.holds(label)) return;
    const u64 code = table.find(label);
    if (codes.bytes != 0) codes.set_bits(i, code);
    tallies.count(code, i);
  }
};

struct WriteCount {
  Tallies tallies;
  Items counts;

  KEYLINK_FN void operator()(u64 code) const {
    u64 sum = 0;
    for (u32 copy = 0; copy < tallies.copies; ++copy)
      sum += tallies.words[copy * tallies.codes + code];
    counts.set_bits(code, sum);
  }
};

struct CopyMarked {
  Items keys;
  u64 first_position;
  Marks marks;
  u64 first_rank;
  Items to;

  KEYLINK_FN void operator()(u64 i) const {
    if (!marks.has(first_position + i)) return;
    const u64 place = marks.rank(first_position + i) - first_rank;
    if (place < to.count) to.set_bytes(place, 0, keys.at(i), keys.bytes, keys.alignment);
  }
};

/// Writes the words of the bitmap that hold two marks, given by their ranks.
struct FindWords {
  const u64* ends;
  u64 words;
  u64 ranks[2];
  u64* found;

  KEYLINK_FN void operator()(u64 k) const {
    found[k] = first_where(0, words, [&](u64 word) { return ends[word] > ranks[k]; });
  }
};

}  // namespace

u64 estimate_distinct(Context& context, const Items& keys) {
  if (keys.count <= kFewKeys) return keys.count;
  // Its error is about 2%. It lies in scratch, since freeing a block would wait for the whole GPU.
  const Header header = counter_header(keys.type, 12, false);
  const auto block = context.filled<char>(header.bytes, 0);
  const keylink_table counter{header, context.device(), block.get(), {}};
  add_to_counter(context, counter, keys);
  return std::min(u64(estimate(context, counter) * 1.05), keys.count);
}

FirstAppearances::FirstAppearances(Context& context, const Items& keys, u64 estimate)
    : keys_(keys), mask_(context, keys.bytes), firsts_(context, keys.count) {
  // The keys are read several times, and wide ones in any order.
  if (LocalItems::needs_copy(context, keys) &&
      (keys.bytes > 8 || keys.count * keys.bytes <= context.scratch_limit() / 16)) {
    key_copy_ = move_to_scratch(context, keys_);
  }
  context.with_available_scratch([&] {
    for (u64 attempt = 1;; ++attempt, estimate = std::min(2 * estimate + 1, keys.count)) {
      seed_ = device::mix(attempt);
      plan(context, estimate);
      if (mark_all(context)) return;
    }
  });
  count_ = firsts_.count(context);
}

/// The table is half full if the scratch allows it, and else up to two thirds.
void FirstAppearances::plan(Context& context, u64 estimate) {
  const u64 most_slots = std::min<u64>(context.scratch_limit() / 4 * 3 / sizeof(u128), 1U << 31);
  partitions_ = u32(divide_up(estimate / 2 * 3 + 1, most_slots));
  slot_count_ = u32(std::min(2 * divide_up(estimate, partitions_) + 64, most_slots));
  slots_ = {};
  slots_ = context.scratch<u128>(u64{slot_count_} + 2);
}

FirstTable FirstAppearances::table(u32 partition) const {
  return {slots_.get(), slot_count_, partition, partitions_, seed_, mask_.address()};
}

/// Fills the table with one partition. False if it has no room.
bool FirstAppearances::insert(Context& context, u32 partition) {
  context.fill(slots_.get(), 0xff, slots_.size() * sizeof(u128));
  u64* has_room = &slots_.get()[slot_count_ + 1].low;
  each_window(context, keys_, [&](u64 first, const Items& part) {
    for_each(context, part.count, Insert{table(partition), part, first, has_room});
  });
  return context.read(has_room) != 0;
}

/// False if the table is too small, or two keys share a label.
bool FirstAppearances::mark_all(Context& context) {
  context.fill(firsts_.marks().bits, 0, firsts_.words() * sizeof(u64));
  for (u32 partition = 0; partition < partitions_; ++partition) {
    context.report(keys_.count / partitions_ * partition, keys_.count);
    if (!insert(context, partition)) return false;
    if (keys_.bytes > 8 &&
        find_first(context, keys_.count, Collides{table(partition), keys_}) != kNone)
      return false;
    for_each(context, u64{slot_count_} + 1, MarkSlot{slots_.get(), firsts_.marks()});
  }
  return true;
}

void FirstAppearances::write_codes(Context& context, const u64* places, const Items& codes,
                                   const Items& counts) {
  if (count_ == 0 || (codes.bytes == 0 && counts.bytes == 0)) return;
  Tallies tallies{nullptr, count_, u32(std::clamp<u64>((1 << 16) / count_, 1, 256))};
  Buffer<u64> tally_words;
  if (counts.bytes != 0) {
    tally_words = context.filled<u64>(count_ * tallies.copies, 0);
    tallies.words = tally_words.get();
  }
  const bool copies =
      LocalItems::needs_copy(context, keys_) || LocalItems::needs_copy(context, codes);
  const u64 window = copies ? window_for(context, keys_.bytes + codes.bytes) : kMaxKeys;
  // The table still holds the last partition.
  for (u32 partition = partitions_; partition-- != 0;) {
    const bool is_first = partition + 1 == partitions_;
    if (!is_first && !insert(context, partition))
      fail(KEYLINK_INVALID_ARGUMENT, "the keys changed during the call");
    for_each(context, u64{slot_count_} + 1, NumberSlot{slots_.get(), firsts_.marks(), places});
    for (u64 first = 0; first < keys_.count; first += window) {
      context.poll();
      const LocalItems keys(context, keys_.slice(first, window));
      const LocalOutput out(context, codes.slice(first, window), !is_first);
      for_each(context, keys.items().count,
               WriteCode{table(partition), keys.items(), out.items(), tallies});
      out.deliver(context);
    }
  }
  if (counts.bytes == 0) return;
  const LocalOutput out(context, counts.slice(0, count_), false);
  for_each(context, count_, WriteCount{tallies, out.items()});
  out.deliver(context);
}

void FirstAppearances::read(Context& context, u64 first, const Items& to) const {
  if (to.count == 0) return;
  u64 begin = 0, end = keys_.count;
  if (to.count != count_) {
    const auto found = context.scratch<u64>(2);
    for_each(
        context, 2,
        FindWords{
            firsts_.marks().ends, firsts_.words(), {first, first + to.count - 1}, found.get()});
    const std::vector<u64> words = context.read(found.get(), 2);
    begin = 64 * words[0];
    end = 64 * words[1] + 64;
  }
  each_window(context, keys_.slice(begin, end - begin), [&](u64 done, const Items& part) {
    for_each(context, part.count, CopyMarked{part, begin + done, firsts_.marks(), first, to});
  });
}

}  // namespace keylink::host
