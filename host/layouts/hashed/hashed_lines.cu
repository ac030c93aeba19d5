// The lines are written a tile at a time. A team copies its tile's records to its scratchpad, and
// pushes each onto the list of its line. The line's thread puts its few records in order, which
// makes the block independent of the order of the pushes, and lists those that find no slot. A scan
// over the lines then tells each where its spills go.
#include "layouts/hashed/hashed_lines.hpp"

#include <cstddef>

#include "runtime/teams.hpp"

namespace keylink::host {
namespace {

/// A line's records are bits of a 32-bit set. A line with more spills whole.
constexpr u32 kMostRecords = 32;
/// Distinct keys share their hash's high half with very few others, unless the seed is unlucky.
constexpr u32 kLongestRun = 32;
constexpr u32 kEndOfList = ~0U;
/// A call's spills stay this near to those before them, so that their places fit 32 bits.
constexpr u32 kFarthestSpill = 1U << 31;

/// A tile is expected to have at most 1,100 records, which this exceeds by 13 standard deviations.
constexpr u32 kTileRecords = 1536;
/// So few lines fit a tile whatever the hash, since a line keeps `kMostRecords` at most.
constexpr u32 kSafeTileLines = kTileRecords / kMostRecords;

struct Findings {
  u64 suspect;  // the least {high half, record}
  u64 is_uncrowded;
  Appended spills;
};

/// The records among which those of a tile lie.
struct Range {
  u32 begin, end;
};

/// A team's scratchpad. Its records are numbered by their places here.
struct Tile {
  u32 staged, ordered;  // the places taken in `high` and in `order`
  u32 heads[kBlockThreads], lengths[kBlockThreads];
  u32 sources[kTileRecords];  // each record's number in the input
  device::u16 next[kTileRecords];
  device::u16 order[kTileRecords];  // a stretch for each line
  u32 high[kTileRecords];
  u32 rest[3 * kTileRecords];  // the scratchpad has only `rest_words` of the 3
};
static_assert(sizeof(Tile) <= kMostScratchpadBytes);

/// The records of one line, ascending by their high halves and then by their sources.
struct TileLine {
  Records records;
  const u32* sources;
  const device::u16* order;

  KEYLINK_FN u32 place(u32 k) const { return order[k]; }
  KEYLINK_FN u32 source(u32 k) const { return sources[order[k]]; }
};

/// The same for a line that is read from the input, once that is wholly sorted.
struct InputLine {
  Records records;
  u32 first;

  KEYLINK_FN u32 place(u32 k) const { return first + k; }
  KEYLINK_FN u32 source(u32 k) const { return first + k; }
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
  u32 tile_lines;
  Findings* findings;
  Range* ranges;   // by tile
  u32* heads;      // of each line's list of spills
  Appended* runs;  // each line's spills, and after the scan, those up to it

  KEYLINK_FN u32 bucket_of(u32 high) const { return device::scale(high, table.buckets); }
  /// The first record whose high half reaches `line` when its unsorted bits are those of `fill`.
  KEYLINK_FN u32 first_reaching(u32 line, u32 fill = 0) const {
    const u32 unsorted = first_bits(32 - sorted_bits);
    return u32(first_where(0, count, [&](u64 i) {
      return bucket_of((records.high[i] & ~unsorted) | (fill & unsorted)) / 2 >= first_line + line;
    }));
  }
  /// Counted from the end of the earlier calls' spills.
  KEYLINK_FN u32 spill_home(u32 record) const {
    const u64 home = table.spill_home(records.high[record]);
    return home < table.spill_end ? 0 : u32(std::min(home - table.spill_end, u64{kFarthestSpill}));
  }
  KEYLINK_FN bool is_sound(const Findings& found, Appended spills) const {
    return found.suspect == kNone && found.is_uncrowded != 0 && spills.end <= kFarthestSpill &&
           spilled_before + spills.count <= plan.most_spilled &&
           table.spill_end + spills.end <= plan.spill_entries;
  }
};

/// A thread searches for one end of a tile's range. The first thread also resets the findings,
/// which saves a launch.
struct FindRange : Lines {
  KEYLINK_FN void operator()(u64 thread) const {
    if (thread == 0) *findings = {kNone, 1, {}};
    const u32 tile = u32(thread / 2);
    const bool is_end = thread % 2 != 0;
    const u32 found = sorted_bits == 0
                          ? (is_end ? count : 0)
                          : first_reaching((tile + u32{is_end}) * tile_lines, is_end ? 0 : ~0U);
    (is_end ? ranges[tile].end : ranges[tile].begin) = found;
  }
};

template <u32 Slots>
struct WriteTile : Lines {
  KEYLINK_FN void operator()(const Team& team, u32 index) const {
    Tile& tile = *static_cast<Tile*>(team.scratchpad);
    const Range range = ranges[index];
    const u32 first = index * tile_lines;
    const u32 lines = std::min(tile_lines, end_line - first_line - first);
    team.each(0, lines, [&](u32 line) {
      if (line == 0) tile.staged = tile.ordered = 0;
      tile.lengths[line] = 0;
    });
    team.each_loaded<6>(
        range.begin, range.end, [&](u32 record) { return records.high[record]; },
        [&](u32 record, u32 high) {
          const u32 line = bucket_of(high) / 2 - first_line - first;
          if (line < lines && Team::add(tile.lengths[line], 1) < kMostRecords)
            stage(tile, line, record, high);
        });
    copy_rests(team, tile);
    team.each(0, lines, [&](u32 line) {
      const u32 length = tile.lengths[line];
      if (length > kMostRecords || tile.staged > kTileRecords) return spill_whole(first + line);
      write_line(first + line, put_in_order(tile, tile.heads[line], length), length);
    });
  }

  KEYLINK_FN void stage(Tile& tile, u32 line, u32 record, u32 high) const {
    const u32 place = Team::add(tile.staged, 1);
    if (place >= kTileRecords) return;
    tile.high[place] = high;
    tile.sources[place] = record;
    tile.next[place] = device::u16(Team::exchange(tile.heads[line], place));
  }

  KEYLINK_FN void copy_rests(const Team& team, Tile& tile) const {
    struct Rest {
      u32 words[3];
    };
    const u32 words = records.rest_words;
    team.each_loaded<4>(
        0, std::min(tile.staged, u32{kTileRecords}),
        [&](u32 place) {
          const u32* from = records.rest + u64{tile.sources[place]} * words;
          return Rest{{from[0], words > 1 ? from[1] : 0, words > 2 ? from[2] : 0}};
        },
        [&](u32 place, const Rest& rest) {
          KEYLINK_UNROLL
          for (u32 word = 0; word < 3; ++word) {
            if (word < words) tile.rest[place * words + word] = rest.words[word];
          }
        });
  }

  KEYLINK_FN TileLine put_in_order(Tile& tile, u32 place, u32 length) const {
    device::u16* order = tile.order + Team::add(tile.ordered, length);
    for (u32 k = 0; k < length; ++k, place = tile.next[place]) {
      const u32 high = tile.high[place];
      u32 at = k;
      for (; at != 0; --at) {
        const device::u16 other = order[at - 1];
        const u32 before = tile.high[other];
        if (before < high || (before == high && tile.sources[other] < tile.sources[place])) break;
        order[at] = other;
      }
      order[at] = device::u16(place);
    }
    Records staged = records;
    staged.high = tile.high;
    staged.rest = tile.rest;
    return {staged, tile.sources, order};
  }

  KEYLINK_FN void write_line(u32 line, const TileLine& held, u32 length) const {
    u32 even_count = 0;
    bool shares_high = false;
    for (u32 k = 0, before = 0; k < length; ++k) {
      const u32 high = held.records.high[held.place(k)];
      shares_high |= k != 0 && high == before;
      even_count += ~bucket_of(high) & 1;
      before = high;
    }
    if (shares_high) note_suspect(held, length);

    const u32 clashing = plan.fingerprint_mask != 0 ? clashes(held, length) : 0;
    const u32 even = first_bits(even_count);
    const u32 odd = first_bits(length) & ~even;
    u32 even_left = even & ~clashing;
    u32 odd_left = odd & ~clashing;
    const u32 even_home = take(even_left, Slots);
    const u32 odd_home = take(odd_left, Slots);
    const u32 even_away = take(even_left, Slots - device::count_ones(odd_home));
    const u32 odd_away = take(odd_left, Slots - device::count_ones(even_home));
    u32 spilled = even_left | odd_left | clashing;
    write_bucket(2 * line, held, even_home | odd_away, control(even_away, spilled & even));
    write_bucket(2 * line + 1, held, odd_home | even_away, control(odd_away, spilled & odd));
    list_spills(line, device::count_ones(spilled),
                [&] { return held.source(lowest(take(spilled, 1))); });
  }

  KEYLINK_FN void spill_whole(u32 line) const {
    const bool are_sorted = sorted_bits == 32;
    if (!are_sorted) atomic_min(&findings->is_uncrowded, 0);
    const u32 first = are_sorted ? first_reaching(line) : 0;
    u32 length = are_sorted ? first_reaching(line + 1) - first : 0;
    if (note_suspect(InputLine{records, first}, length)) length = 0;
    write_bucket(2 * line, {}, 0, device::kInSpill);
    write_bucket(2 * line + 1, {}, 0, device::kInSpill);
    u32 record = first;
    list_spills(line, length, [&] { return record++; });
  }

  /// Looks in a line for a record that may repeat an earlier one.
  template <class Line>
  KEYLINK_FN bool note_suspect(const Line& held, u32 length) const {
    if (table.common.layout == device::kHashedByUser) return false;
    for (u32 k = 1; k < length; ++k) {
      const u32 high = held.records.high[held.place(k)];
      for (u32 j = k; j-- != 0 && held.records.high[held.place(j)] == high;) {
        if (k - j <= kLongestRun && !may_be_equal(held.records, held.place(k), held.place(j)))
          continue;
        atomic_min(&findings->suspect, u64{high} << 32 | held.source(k));
        return true;
      }
    }
    return false;
  }

  KEYLINK_FN bool may_be_equal(const Records& among, u32 a, u32 b) const {
    const device::Common& common = table.common;
    if (among.hash(a) != among.hash(b)) return false;
    if (common.layout != device::kHashedRows || common.keys == 0) return true;
    const device::Row row{
        reinterpret_cast<const void*>(device::stored_key_address(common, among.payload(a))),
        common.key_bytes, 0};
    return row.equals_stored(device::stored_key_address(common, among.payload(b)));
  }

  /// Lists as the line's spills the records that `next_record()` gives.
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
  KEYLINK_FN u32 clashes(const TileLine& held, u32 length) const {
    u32 set = 0;
    for (u32 a = 1; a < length; ++a) {
      const u64 hash = held.records.hash(held.place(a));
      for (u32 b = 0; b < a; ++b) {
        if (((hash ^ held.records.hash(held.place(b))) & plan.fingerprint_mask) == 0)
          set |= 1U << a | 1U << b;
      }
    }
    return set;
  }

  KEYLINK_FN void write_bucket(u32 bucket, const TileLine& held, u32 set, u32 control) const {
    using Format = device::SlotFormat<Slots>;
    u64 words[4] = {0, 0, 0, u64{set == 0 ? control | device::kEmpty : control} << 60};
    if (set != 0) {
      const u32 filler = lowest(set);
      KEYLINK_UNROLL
      for (u32 slot = 0; slot < Slots; ++slot, set &= set - 1) {
        const u32 place = held.place(set != 0 ? lowest(set) : filler);
        const u64 hash = held.records.hash(place);
        const u64 low = Format::low_of(hash, table.payload_bits) | held.records.payload(place);
        const u64 tag = Format::tag_of(hash, table.payload_bits);
        words[slot * Format::kLowBits / 64] |= low << slot * Format::kLowBits % 64;
        words[Format::tag_at(slot) / 64] |= tag << Format::tag_at(slot) % 64;
      }
    }
    store_sector(reinterpret_cast<u64*>(table.bucket_address(2 * first_line + bucket)), words);
  }
};

KEYLINK_FN void add_spills(Header& header, Appended spills) {
  header.view.words[offsetof(device::Hashed, spill_end) / 8] += spills.end;
  header.spill_reads = header.spilled += spills.count;
  header.update_checksum();
}

/// Places each spilled record as linear probing would. The first thread also writes the header,
/// which saves the host a second wait.
struct WriteSpills : Lines {
  Header header;

  KEYLINK_FN void operator()(u64 line) const {
    if (heads[line] == kEndOfList && line != 0) return;
    const Appended all = runs[end_line - first_line - 1];
    if (line == 0) findings->spills = all;
    if (!is_sound({findings->suspect, findings->is_uncrowded, {}}, all)) return;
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

void write_tiles(const Context& context, const Lines& lines, u32 tiles) {
  const u32 bytes = offsetof(Tile, rest) + lines.records.rest_words * kTileRecords * sizeof(u32);
  const auto run = [&](const auto& write) { for_each_team(context, tiles, bytes, write); };
  const u32 slots = lines.table.slots;
  if (slots == 7) return run(WriteTile<7>{lines});
  if (slots == 6) return run(WriteTile<6>{lines});
  if (slots == 5) return run(WriteTile<5>{lines});
  if (slots == 3) return run(WriteTile<3>{lines});
  run(WriteTile<2>{lines});
}

}  // namespace

u64 LineWriter::scratch_bytes(u64 lines) {
  return sizeof(Findings) + lines * (sizeof(Appended) + sizeof(u32)) +
         divide_up(lines, kSafeTileLines) * sizeof(Range);
}

/// A team reads all the records that share their sorted bits with its own, so those should be a few
/// thousand. A radix sort takes eight bits at a time, and costs more launches than a few keys
/// repay.
u32 LineWriter::bits_to_sort(u64 records) {
  return records <= 1 << 14 ? 0 : u32(round_up(bit_width((records - 1) >> 12), 8));
}

LineWriter::Outcome LineWriter::write(const LineRecords& input, Header& header) {
  const u32 count = input.end_line - input.first_line;
  const u32 tile_lines = input.sorted_bits == 32 ? kSafeTileLines
                         : table_.slots > 3      ? kBlockThreads / 2
                                                 : kBlockThreads;
  const u32 tiles = u32(divide_up(count, tile_lines));
  auto* findings = static_cast<Findings*>(input.scratch);
  auto* runs = reinterpret_cast<Appended*>(findings + 1);
  auto* ranges = reinterpret_cast<Range*>(runs + count);
  Lines lines{input,      table_,   plan_,  header.spilled,
              tile_lines, findings, ranges, reinterpret_cast<u32*>(ranges + tiles),
              runs};
  lines.table.spill_end = device::read_view<device::Hashed>(header.view).spill_end;

  for_each(context_, 2 * u64{tiles}, FindRange{lines});
  write_tiles(context_, lines, tiles);
  running_ends(context_, lines.runs, count);
  for_each(context_, count, WriteSpills{lines, header});

  const Findings found = context_.read(findings);
  const bool is_written = lines.is_sound(found, found.spills);
  if (is_written) add_spills(header, found.spills);
  return {is_written, found.is_uncrowded == 0, found.suspect == kNone ? kNone : u32(found.suspect)};
}

}  // namespace keylink::host
