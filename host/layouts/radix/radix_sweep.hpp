// How both radix layouts are built. One thread walks each tile of keys, and numbers the entries
// that it adds to each level. A first walk only counts them. A prefix sum then gives each tile its
// first numbers, and a second walk writes. So the bytes depend on neither the tiles nor the pieces.
#pragma once

#include "arrays/key_pieces.hpp"
#include "layouts/radix/radix_plan.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

/// Many keys get tiles whose counters are small beside them. Few get short tiles, to fill a GPU, or
/// on the CPU a single one, since it takes a search to find where a tile's work begins.
inline u64 tile_keys_for(const Context& context, u64 keys) {
  if (!context.on_gpu() && keys <= kMostSmallKeys) return kMostSmallKeys;
  return std::clamp<u64>(keys >> 16, 8, 128);
}

/// One thread's share of a sweep: the keys at positions [begin, end).
template <class Word>
struct Tile {
  const device::Radix& table;  // with no address while counting
  const KeyPiece<Word>& keys;
  u64 begin;
  u64 end;
  u64* counters;
  u64 counter_stride;

  KEYLINK_FN bool writes() const { return table.common.address != 0; }
  /// The number of the level's next entry.
  KEYLINK_FN u64& next(u32 level) const { return counters[level * counter_stride]; }

  KEYLINK_FN Word path(u64 position) const {
    return keys[position] - device::to_word<Word>(table.least);
  }
  KEYLINK_FN u64 digit_bit(u64 position, u32 level) const {
    return u64{1} << (device::low_word(table.digits_of(keys[position]) >>
                                       level * device::kDigitBits) &
                      31);
  }

  /// The highest level at which a key's digit differs from that of the key before. It is the root's
  /// level at both ends of the keys.
  KEYLINK_FN u32 parting(u64 position) const {
    if (position == 0 || position == table.common.count) return table.levels();
    const u32 bit = bit_width(keys[position] ^ keys[position - 1]) - 1;
    const u32 level = (bit < table.gap_at ? bit : bit - table.gap_bits) / device::kDigitBits;
    return level < table.levels() ? level : table.levels();
  }

  /// Sets bits in a key's entry at `level`, which below the root is that level's newest. Its other
  /// keys may be in other tiles.
  KEYLINK_FN void set_bits(u64 position, u32 level, u64 bits) const {
    if (!writes()) return;
    const u64 index = level == table.levels()
                          ? device::low_word(table.digits_of(path(position)) >> table.root_shift)
                          : next(level) - 1;
    atomic_or(reinterpret_cast<u64*>(table.common.address + device::kHeaderBytes) + index, bits);
  }
};

/// Makes `parent` the guide's answer for its children, [first, first + count) of `total`.
KEYLINK_FN void write_guide(u32* guide, u64 parent, u64 first, u64 count, u64 total) {
  if (count == 0) return;
  const u64 word = divide_up(first, device::kRadixGuideStep);
  if (word * device::kRadixGuideStep < first + count) guide[word] = u32(parent);
  if (first + count == total) guide[device::radix_guide_words(total) - 1] = u32(parent);
}

/// The counters of a piece: a row for each level, with a 0 and then a word for each tile. One
/// prefix sum runs over all the rows.
struct Counters {
  u64* rows;
  u64 stride;
  u32 levels;
  u64* next;    // by level: its counter after the pieces so far
  u64* shifts;  // by level: what turns a sum in its row into the counter
};

struct CarryCounters : Counters {
  KEYLINK_FN void operator()(u64 level) const {
    shifts[level] = next[level] - rows[level * stride];
    next[level] = shifts[level] + rows[(level + 1) * stride - 1];
  }
};

template <class Word, class Walk>
struct WalkTile {
  device::Radix table;
  KeyPiece<Word> keys;
  u64 tile_keys;
  Counters counters;

  KEYLINK_FN void operator()(u64 tile) const {
    const u64 begin = keys.first + tile * tile_keys;
    const u64 end = begin + tile_keys < keys.end ? begin + tile_keys : keys.end;
    // A tile counts in the word after its own, so that the sum in its own is of the tiles before.
    const bool writes = table.common.address != 0;
    u64* own = counters.rows + tile + (writes ? 0 : 1);
    for (u32 level = 0; writes && level < counters.levels; ++level)
      own[level * counters.stride] += counters.shifts[level];
    Walk{{table, keys, begin, end, own, counters.stride}}.run();
  }
};

/// Queues `Walk`, which extends `Tile`, over all the keys. It writes if `table` has an address.
/// There is a counter for each level and for the root, which begin at `begin`. The buffer that is
/// returned starts with their ends.
template <class Walk, class Word>
Buffer<u64> sweep_tiles(Context& context, const OrderedKeys<Word>& keys, const device::Radix& table,
                        const std::vector<u64>& begin) {
  const u64 levels = begin.size();
  const u64 tile_keys = tile_keys_for(context, keys.count());
  KeyPieces<Word> pieces(context, keys, Walk::kHalo, divide_up(8 * levels, tile_keys));
  const u64 stride = divide_up(pieces.length(), tile_keys) + 1;
  const auto rows = context.scratch<u64>(stride * levels);
  auto carried = context.scratch<u64>(2 * levels);
  context.upload(carried.get(), begin.data(), 8 * levels);
  const Counters counters{rows.get(), stride, u32(levels), carried.get(), carried.get() + levels};
  device::Radix counting = table;
  counting.common.address = 0;
  pieces.each([&](const KeyPiece<Word>& piece) {
    const bool writes = table.common.address != 0;
    writes ? context.report((keys.count() + piece.first) / 2, keys.count()) : context.poll();
    const u64 tiles = divide_up(piece.end - piece.first, tile_keys);
    context.fill(rows.get(), 0, 8 * rows.size());
    for_each(context, tiles, WalkTile<Word, Walk>{counting, piece, tile_keys, counters});
    queue_running_sum(context, rows.get(), rows.size());
    for_each(context, levels, CarryCounters{counters});
    if (writes) for_each(context, tiles, WalkTile<Word, Walk>{table, piece, tile_keys, counters});
  });
  return carried;
}

/// Waits for what `Walk` adds to each counter.
template <class Walk, class Word>
std::vector<u64> count_entries(const OrderedInput<Word>& input, const device::Radix& table) {
  const std::vector<u64> zeros(table.levels() + 1);
  const auto ends = sweep_tiles<Walk>(input.planner, input.keys, table, zeros);
  return input.planner.read(ends.get(), zeros.size());
}

}  // namespace keylink::host
