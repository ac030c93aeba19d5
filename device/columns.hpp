// Rows whose columns have short ranges, packed into one integer with the first column on top:
//
//   | column 0 - its least | column 1 - its least | ... |
//
// Packing keeps the order of the rows. A table of such rows is a table of those integers, in any
// layout, with `kPackedRows` added to its number. The block lists the columns, and a word of its
// header holds the list's offset, a multiple of 64, plus the bytes of one column.
#ifndef KEYLINK_DEVICE_COLUMNS_HPP
#define KEYLINK_DEVICE_COLUMNS_HPP

#include "rows.hpp"

namespace keylink::device {

constexpr u32 kMostPackedRowBytes = 64;
constexpr u64 kColumnsWordAt = 240;

struct Column {
  u64 least;
  u32 bits;
  u32 shift;

  KEYLINK_FN u64 largest_distance() const { return bits == 0 ? 0 : ones(bits); }
};

/// The columns that a block lists.
struct StoredColumns {
  u64 address;
  u32 column_bytes;

  KEYLINK_FN static StoredColumns of(const Common& table) {
    const u64 word = load<u64>(table.address + kColumnsWordAt);
    return {table.address + word / 64 * 64, u32(word % 64)};
  }
  KEYLINK_FN Column operator[](u32 index) const {
    const auto words = load<u128>(item_address<Column>(address, index));
    return {words.low, u32(words.high), top_bits(words.high)};
  }
};

// These two take a row 8 bytes at a time, so that one of a constant length stays in registers
// although the width of its columns is not a constant.

/// Says whether every column is within its range. `Columns` is like `StoredColumns`.
template <class Word, class Columns>
KEYLINK_FN bool pack_row(const Row& row, const Columns& columns, Word& key) {
  const u32 width = 8 * columns.column_bytes;
  bool within = true;
  key = Word{};
  for (u32 offset = 0, index = 0; offset < row.bytes; offset += 8) {
    const u64 chunk = u64{row.word(offset + 4)} << 32 | row.word(offset);
    KEYLINK_NO_UNROLL
    for (u32 bit = 0; bit < 64 && bit < 8 * (row.bytes - offset); bit += width) {
      const Column column = columns[index++];
      const u64 distance = ((chunk >> bit) - column.least) & ones(width);
      within &= distance <= column.largest_distance();
      key = key | to_word<Word>(distance) << column.shift;
    }
  }
  return within;
}

template <class Word, class Columns>
KEYLINK_FN void unpack_row(Word key, const Columns& columns, void* row, u32 bytes) {
  const u32 width = 8 * columns.column_bytes;
  for (u32 offset = 0, index = 0; offset < bytes; offset += 8) {
    u64 chunk = 0;
    KEYLINK_NO_UNROLL
    for (u32 bit = 0; bit < 64 && bit < 8 * (bytes - offset); bit += width) {
      const Column column = columns[index++];
      const u64 distance = low_word(key >> column.shift) & column.largest_distance();
      chunk |= ((distance + column.least) & ones(width)) << bit;
    }
    KEYLINK_UNROLL
    for (u32 byte = 0; byte < 8; ++byte) {
      if (offset + byte < bytes) static_cast<u8*>(row)[offset + byte] = u8(chunk >> 8 * byte);
    }
  }
}

/// The table of unsigned 64-bit integers within one of packed rows.
KEYLINK_FN keylink_view integer_view(keylink_view view) {
  Common table = read_view<Common>(view);
  table.layout &= ~kPackedRows;
  table.flags &= ~u32{kRowKeys};
  table.key_bytes = 8;
  copy_bytes(&view, &table, sizeof table);
  return view;
}

}  // namespace keylink::device

#endif
