// Rows as keys. The hashed layout finds a candidate position, and the row stored there confirms it.
// Stored rows are padded with zeros to whole 32-bit words.
#ifndef KEYLINK_DEVICE_ROWS_HPP
#define KEYLINK_DEVICE_ROWS_HPP

#include "hashed.hpp"

namespace keylink::device {

KEYLINK_FN constexpr u64 stored_key_bytes(u32 key_bytes) { return (u64{key_bytes} + 3) / 4 * 4; }

KEYLINK_FN u64 stored_key_address(const Common& table, u64 position) {
  return table.address + table.keys + position * stored_key_bytes(table.key_bytes);
}

/// A row at any alignment. When `bytes` is a constant the loops unroll, and a row that is a local
/// variable stays in registers.
struct Row {
  const void* data;
  u32 bytes;
  u64 mask;  // address of the bits that count, or 0 if all do

  KEYLINK_FN u32 word(u32 offset) const {
    u32 bits = 0;
    KEYLINK_UNROLL
    for (u32 byte = 0; byte < 4; ++byte) {
      if (offset + byte < bytes)
        bits |= u32{static_cast<const u8*>(data)[offset + byte]} << 8 * byte;
    }
    return mask != 0 && offset < bytes ? bits & load<u32>(mask + offset) : bits;
  }
  KEYLINK_FN u64 hash(u64 seed) const {
    u64 state = seed;
    for (u32 offset = 0; offset < bytes; offset += 8) {
      state = mix(state ^ (u64{word(offset + 4)} << 32 | word(offset))) + seed;
    }
    return state;
  }
  KEYLINK_FN bool equals_stored(u64 address) const {
    u32 difference = 0;
    for (u32 offset = 0; offset < bytes; offset += 4) {
      difference |= word(offset) ^ load<u32>(address + offset);
    }
    return difference == 0;
  }
};

/// Under `assume_present` the rows need not be stored: the build saw to it that their hashes
/// differ.
struct StoredRowEquals {
  const Common& table;
  const Row& row;
  KEYLINK_FN bool operator()(u64 position) const {
    return table.keys == 0 || row.equals_stored(stored_key_address(table, position));
  }
};

KEYLINK_FN Match lookup_hashed_row(const keylink_view& view, const void* data, u32 bytes) {
  const auto table = read_view<Hashed>(view);
  const Common& common = table.common;
  if (common.layout != kHashedRows || common.key_bytes != bytes) return unreadable();
  const u64 mask = common.address + common.keys - stored_key_bytes(bytes);
  const Row row{data, bytes, common.has(kMaskedRows) ? mask : 0};
  return table.find(row.hash(table.seed), StoredRowEquals{common, row});
}

/// Copies the stored key at `position`. Traps unless the table stores keys of `bytes` bytes.
KEYLINK_FN void read_stored_key(const Common& table, u64 position, void* key, u32 bytes) {
  if (table.keys == 0 || position >= table.count || table.key_bytes != bytes) trap();
  for (u32 offset = 0; offset < bytes; offset += 4) {
    const auto word = load<u32>(stored_key_address(table, position) + offset);
    KEYLINK_UNROLL
    for (u32 byte = 0; byte < 4; ++byte) {
      if (offset + byte < bytes) static_cast<u8*>(key)[offset + byte] = u8(word >> 8 * byte);
    }
  }
}

}  // namespace keylink::device

#endif
