// Each record is pushed onto the list of its line. The line's thread puts its few records in order,
// which makes the block independent of the order of the pushes, and leaves those that find no slot
// on the list. A scan over the lines then tells each where its spills go.
#include "layouts/hashed/hashed_lines.hpp"

#include <cstddef>

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

/// A line's records are bits of a 32-bit set. A line with more spills whole.
constexpr u32 kMostRecords = 32;
/// Distinct keys share their hash's high half with very few others, unless the seed is unlucky.
constexpr u32 kLongestRun = 32;
constexpr u32 kEndOfList = ~0U;
/// A call's spills stay this near to those before them, so that their places fit 32 bits.
constexpr u32 kFarthestSpill = 1U << 31;

/// Starts as all ones, as the lists that follow it do.
struct Findings {
  u64 suspect;  // the least {high half, record}
  u64 has_no_long_line;
  Appended spills;
};

KEYLINK_FN u32 first_bits(u32 count) { return u32((u64{1} << count) - 1); }

/// Removes up to `count` of the lowest members from `set`, and returns them.
KEYLINK_FN u32 take(u32& set, u32 count) {
  const u32 before = set;
  for (; count != 0 && set != 0; --count) set &= set - 1;
  return before ^ set;
}

KEYLINK_FN u32 lowest(u32 set) { return device::count_ones(~set & (set - 1)); }

/// What the steps share. Lines are counted from the call's first.
struct Lines : LineRecords {
  device::Hashed table;  // with the spills of earlier calls
  HashedPlan plan;
  u64 spilled_before;
  Findings* findings;
  u32* heads;
  Appended* runs;  // each line's spills, and after the scan, those up to it

  KEYLINK_FN u32 bucket_of(u32 high) const {
    return device::scale(high, table.buckets) - 2 * first_line;
  }
  /// Counted from the end of the earlier calls' spills.
  KEYLINK_FN u32 spill_home(u32 record) const {
    const u64 home = table.spill_home(records.high[record]);
    return home < table.spill_end ? 0 : u32(std::min(home - table.spill_end, u64{kFarthestSpill}));
  }
  KEYLINK_FN bool is_sound(const Findings& found, Appended spills) const {
    return found.suspect == kNone && found.has_no_long_line != 0 && spills.end <= kFarthestSpill &&
           spilled_before + spills.count <= plan.most_spilled &&
           table.spill_end + spills.end <= plan.spill_entries;
  }
};

struct LinkRecord : Lines {
  KEYLINK_FN void operator()(u64 i) const {
    next[i] = atomic_exchange(heads + bucket_of(records.high[i]) / 2, u32(i));
  }
};

template <u32 Slots>
struct WriteLine : Lines {
  KEYLINK_FN void operator()(u64 index) const {
    const u32 line = u32(index);
    u64 order[kMostRecords];  // {high half, record}, ascending
    u32 length = 0, even_count = 0;
    bool shares_high = false;
    for (u32 record = heads[line]; record != kEndOfList; record = next[record]) {
      if (length == kMostRecords) return spill_whole(line);
      const u32 high = records.high[record];
      const u64 item = u64{high} << 32 | record;
      u32 at = length++;
      for (; at != 0; --at) {
        const u64 before = order[at - 1];
        shares_high |= device::top_bits(before) == high;
        if (before < item) break;
        order[at] = before;
      }
      order[at] = item;
      even_count += ~bucket_of(high) & 1;
    }
    const auto record_at = [&](u32 k) { return u32(order[k]); };
    if (shares_high) note_suspect(length, record_at);

    const u32 clashing = plan.fingerprint_mask != 0 ? clashes(order, length) : 0;
    const u32 even = first_bits(even_count);
    const u32 odd = first_bits(length) & ~even;
    u32 even_left = even & ~clashing;
    u32 odd_left = odd & ~clashing;
    const u32 even_home = take(even_left, Slots);
    const u32 odd_home = take(odd_left, Slots);
    const u32 even_away = take(even_left, Slots - device::count_ones(odd_home));
    const u32 odd_away = take(odd_left, Slots - device::count_ones(even_home));
    u32 spilled = even_left | odd_left | clashing;
    write_bucket(2 * line, order, even_home | odd_away, control(even_away, spilled & even));
    write_bucket(2 * line + 1, order, odd_home | even_away, control(odd_away, spilled & odd));
    list_spills(line, device::count_ones(spilled),
                [&] { return record_at(lowest(take(spilled, 1))); });
  }

  KEYLINK_FN void spill_whole(u32 line) const {
    const auto begin_of = [&](u32 from) {
      return u32(
          first_where(0, count, [&](u64 i) { return bucket_of(records.high[i]) / 2 >= from; }));
    };
    const u32 first = are_sorted ? begin_of(line) : 0;
    u32 length = are_sorted ? begin_of(line + 1) - first : 0;
    if (!are_sorted) atomic_min(&findings->has_no_long_line, 0);
    if (note_suspect(length, [&](u32 k) { return first + k; })) length = 0;
    write_bucket(2 * line, nullptr, 0, device::kInSpill);
    write_bucket(2 * line + 1, nullptr, 0, device::kInSpill);
    u32 record = first;
    list_spills(line, length, [&] { return record++; });
  }

  /// Looks among records in order for one that may repeat an earlier one.
  template <class RecordAt>
  KEYLINK_FN bool note_suspect(u32 length, const RecordAt& record_at) const {
    if (table.common.layout == device::kHashedByUser) return false;
    for (u32 k = 1; k < length; ++k) {
      const u32 record = record_at(k);
      const u32 high = records.high[record];
      for (u32 j = k; j-- != 0 && records.high[record_at(j)] == high;) {
        if (k - j <= kLongestRun && !may_be_equal(record, record_at(j))) continue;
        atomic_min(&findings->suspect, u64{high} << 32 | record);
        return true;
      }
    }
    return false;
  }

  KEYLINK_FN bool may_be_equal(u32 a, u32 b) const {
    const device::Common& common = table.common;
    if (records.hash(a) != records.hash(b)) return false;
    if (common.layout != device::kHashedRows || common.keys == 0) return true;
    const device::Row row{
        reinterpret_cast<const void*>(device::stored_key_address(common, records.payload(a))),
        common.key_bytes, 0};
    return row.equals_stored(device::stored_key_address(common, records.payload(b)));
  }

  /// Replaces the line's list by that of the records which `next_record()` gives.
  template <class NextRecord>
  KEYLINK_FN void list_spills(u32 line, u32 length, const NextRecord& next_record) const {
    Appended run{0, 0};
    u32* link = heads + line;
    for (u32 k = 0; k < length; ++k) {
      const u32 record = next_record();
      run = run.then({1, spill_home(record) + 1});
      *link = record;
      link = next + record;
    }
    *link = kEndOfList;
    runs[line] = run;
  }

  KEYLINK_FN static u32 control(u32 away, u32 spilled) {
    return (away != 0 ? u32{device::kInNeighbour} : 0) | (spilled != 0 ? u32{device::kInSpill} : 0);
  }

  /// The records that share their fingerprint with another.
  KEYLINK_FN u32 clashes(const u64* order, u32 length) const {
    u32 set = 0;
    for (u32 a = 1; a < length; ++a) {
      const u64 hash = records.hash(u32(order[a]));
      for (u32 b = 0; b < a; ++b) {
        if (((hash ^ records.hash(u32(order[b]))) & plan.fingerprint_mask) == 0)
          set |= 1U << a | 1U << b;
      }
    }
    return set;
  }

  KEYLINK_FN void write_bucket(u32 bucket, const u64* order, u32 set, u32 control) const {
    using Format = device::SlotFormat<Slots>;
    u64 words[4] = {0, 0, 0, u64{set == 0 ? control | device::kEmpty : control} << 60};
    if (set != 0) {
      const u32 filler = lowest(set);
      KEYLINK_UNROLL
      for (u32 slot = 0; slot < Slots; ++slot, set &= set - 1) {
        const u32 record = u32(order[set != 0 ? lowest(set) : filler]);
        const u64 hash = records.hash(record);
        const u64 low = Format::low_of(hash, table.payload_bits) | records.payload(record);
        const u64 tag = Format::tag_of(hash, table.payload_bits);
        words[slot * Format::kLowBits / 64] |= low << slot * Format::kLowBits % 64;
        words[Format::tag_at(slot) / 64] |= tag << Format::tag_at(slot) % 64;
      }
    }
    store_sector(reinterpret_cast<u64*>(table.bucket_address(2 * first_line + bucket)), words);
  }
};

/// Changes the header in place, one word at a time, as a GPU's thread can without local memory.
KEYLINK_FN void add_spills(Header& header, Appended spills) {
  header.view.words[offsetof(device::Hashed, spill_end) / 8] += spills.end;
  header.spill_reads = header.spilled += spills.count;
  u64 sum = 0;
  for (u32 index = 0; index < offsetof(Header, checksum) / 8; ++index) {
    u64 word = 0;
    device::copy_bytes(&word, reinterpret_cast<const char*>(&header) + 8 * u64{index}, 8);
    sum += checksum_term(word, index);
  }
  header.checksum = sum;
}

/// Places each spilled record as linear probing would. The first thread also writes the header,
/// which saves the host a second wait.
struct WriteSpills : Lines {
  Header header;

  KEYLINK_FN void operator()(u64 line) const {
    if (heads[line] == kEndOfList && line != 0) return;
    const Appended all = runs[end_line - first_line - 1];
    if (line == 0) findings->spills = all;
    if (!is_sound({findings->suspect, findings->has_no_long_line, {}}, all)) return;
    if (line == 0) add_spills(*reinterpret_cast<Header*>(table.common.address) = header, all);
    auto* entries = reinterpret_cast<u128*>(table.spill_address(table.spill_end));
    u32 at = line == 0 ? 0 : runs[line - 1].end;
    for (u32 record = heads[line]; record != kEndOfList; record = next[record]) {
      const u128 entry{records.hash(record), records.payload(record)};
      for (const u32 place = std::max(at, spill_home(record)); at <= place; ++at)
        entries[at] = entry;
    }
  }
};

void write_each_line(const Context& context, const Lines& lines, u64 count) {
  const u32 slots = lines.table.slots;
  if (slots == 7) return for_each(context, count, WriteLine<7>{lines});
  if (slots == 6) return for_each(context, count, WriteLine<6>{lines});
  if (slots == 5) return for_each(context, count, WriteLine<5>{lines});
  if (slots == 3) return for_each(context, count, WriteLine<3>{lines});
  for_each(context, count, WriteLine<2>{lines});
}

}  // namespace

LineWriter::LineWriter(Context& context, const HashedPlan& plan, const device::Hashed& table,
                       u64 most_lines)
    : context_(context),
      plan_(plan),
      table_(table),
      scratch_(context.scratch<char>(sizeof(Findings) + most_lines * kLineBytes + 8)) {}

LineWriter::Outcome LineWriter::write(const LineRecords& input, Header& header) {
  const u64 count = input.end_line - input.first_line;
  const u64 list_bytes = sizeof(Findings) + round_up(count * sizeof(u32), 8);
  auto* findings = reinterpret_cast<Findings*>(scratch_.get());
  Lines lines{input,
              table_,
              plan_,
              header.spilled,
              findings,
              reinterpret_cast<u32*>(findings + 1),
              reinterpret_cast<Appended*>(scratch_.get() + list_bytes)};
  lines.table.spill_end = device::read_view<device::Hashed>(header.view).spill_end;

  context_.fill(findings, 0xff, list_bytes);
  for_each(context_, input.count, LinkRecord{lines});
  write_each_line(context_, lines, count);
  running_ends(context_, lines.runs, count);
  for_each(context_, count, WriteSpills{lines, header});

  const Findings found = context_.read(findings);
  const bool is_written = lines.is_sound(found, found.spills);
  if (is_written) add_spills(header, found.spills);
  return {is_written, found.has_no_long_line == 0,
          found.suspect == kNone ? kNone : u32(found.suspect)};
}

}  // namespace keylink::host
