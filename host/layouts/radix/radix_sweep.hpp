// How both radix layouts are built. One thread walks each tile of keys, and numbers the entries
// that it adds to each level. A first walk only counts them. A prefix sum then gives each tile its
// first numbers, and a second walk writes. So the bytes depend on neither the tiles nor the pieces.
#pragma once

#include "arrays/key_pieces.hpp"
#include "layouts/radix/radix_plan.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

/// Enough that a tile's counters are small beside its keys, and few enough to fill a GPU.
constexpr u64 kTileKeys = 128;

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

template <class Word, class Walk>
struct WalkTile {
  device::Radix table;
  KeyPiece<Word> keys;
  u64* counters;
  u64 counter_stride;

  KEYLINK_FN void operator()(u64 tile) const {
    const u64 begin = keys.first + tile * kTileKeys;
    const u64 end = begin + kTileKeys < keys.end ? begin + kTileKeys : keys.end;
    Walk{{table, keys, begin, end, counters + tile, counter_stride}}.run();
  }
};

/// Runs `Walk`, which extends `Tile`, over all the keys. It writes if `table` has an address. There
/// is a counter for each level and for the root, which begin at `next`. Returns where they end.
template <class Walk, class Word>
std::vector<u64> sweep_tiles(Context& context, const OrderedKeys<Word>& keys,
                             const device::Radix& table, std::vector<u64> next) {
  KeyPieces<Word> pieces(context, keys, Walk::kHalo, divide_up(8 * next.size(), kTileKeys));
  // A level's row has its counter from the pieces before, and then the count of each tile.
  const u64 stride = divide_up(pieces.length(), kTileKeys) + 1;
  const auto buffer = context.scratch<u64>(stride * next.size());
  u64* rows = buffer.get();
  device::Radix counting = table;
  counting.common.address = 0;
  pieces.each([&](const KeyPiece<Word>& piece) {
    const bool writes = table.common.address != 0;
    writes ? context.report((keys.count() + piece.first) / 2, keys.count()) : context.poll();
    const u64 tiles = divide_up(piece.end - piece.first, kTileKeys);
    context.fill(rows, 0, 8 * buffer.size());
    for_each(context, tiles, WalkTile<Word, Walk>{counting, piece, rows + 1, stride});
    for (u64 level = 0; level < next.size(); ++level) {
      u64* row = rows + level * stride;
      context.copy(row, context.device(), &next[level], Device::cpu(), sizeof(u64));
      next[level] = running_sum(context, row, tiles + 1);
    }
    if (writes) for_each(context, tiles, WalkTile<Word, Walk>{table, piece, rows, stride});
  });
  return next;
}

}  // namespace keylink::host
