// Lookups on a view of any layout. The typed views, the exports and the bulk calls all end here.
#ifndef KEYLINK_DEVICE_LOOKUP_HPP
#define KEYLINK_DEVICE_LOOKUP_HPP

#include "columns.hpp"
#include "integer.hpp"
#include "packed.hpp"
#include "radix_tree.hpp"
#include "sorted.hpp"
#include "sparse_trie.hpp"
#include "trie.hpp"

namespace keylink::device {

// With `Constant`, the compiler knows the words of the view that select and shape the lookup, as
// shape.hpp arranges. The code is then written so that they fold into it.

template <bool Constant>
KEYLINK_FN bool takes_short_walk(const Common& table, const keylink_view& view) {
  if constexpr (Constant) {
    return table.layout == kTrie && read_view<Trie>(view).is_short();
  } else {
    return table.has(kShallowTrie);
  }
}

/// Looks in a table whose keys have at most 64 bits. Callers that know the key type pass a constant
/// `signed_keys`.
template <bool Constant = false>
KEYLINK_FN Match lookup_narrow(const keylink_view& view, Integer query, bool signed_keys) {
  if (!query.fits<u64>(signed_keys)) return miss();
  const u64 key = query.bits.low;
  if (takes_short_walk<Constant>(read_view<Common>(view), view))
    return read_view<Trie>(view).find<true, Constant>(key);
  const keylink_view here = Constant ? view : keep_here(view);
  const u32 layout = read_view<Common>(view).layout;
  if (read_view<Common>(view).is_trie(kTrie))
    return read_view<Trie>(here).find<false, Constant>(key);
  if (layout == kSorted) return read_view<Sorted>(here).find(key);
  // In one chain of tests, these would make a jump table, which slows the hashed layouts.
  const auto packed = read_view<Packed>(here);
  const Hashed& table = packed.table;
  u64 hash = 0;
  if (layout >= kSparseTrie) {
    if (layout == kSparseTrie) return read_view<SparseTrie>(here).find<Constant>(key);
    if (layout == kRadixTree) return read_view<RadixTree>(here).find(key);
    const u64 distance = key - packed.least.low;
    if (layout != kPacked) return layout == kDense ? packed.find_dense(distance) : unreadable();
    if (!packed.spans(distance)) return miss();
    hash = packed.hash(distance);
  } else if (layout == kHashed64) {
    hash = hash64(key, table.seed);
  } else if (layout == kHashed32) {
    if ((key + (u64{signed_keys} << 31)) >> 32 != 0) return miss();
    hash = hash32(u32(key), table.seed);
  } else {
    return unreadable();
  }
  return table.find(hash, AnyCandidate{});
}

/// Looks in a table of 128-bit keys.
template <bool Constant = false>
KEYLINK_FN Match lookup_wide(const keylink_view& view, Integer query, bool signed_keys) {
  if (!query.fits<u128>(signed_keys)) return miss();
  const auto table = read_view<Common>(view);
  const keylink_view here = Constant ? view : keep_here(view);
  if (table.is_trie(kTrie128)) return read_view<Trie>(here).find<false, Constant>(query.bits);
  if (table.layout == kSorted128) return read_view<Sorted>(here).find(query.bits);
  if (table.layout == kSparseTrie128) return read_view<SparseTrie>(here).find<Constant>(query.bits);
  if (table.layout == kRadixTree128) return read_view<RadixTree>(here).find(query.bits);
  if (table.layout == kPacked128 || table.layout == kDense128) {
    const auto packed = read_view<Packed>(here);
    const u128 distance = query.bits - packed.least;
    if (distance.high != 0 || !packed.spans(distance.low)) return miss();
    return table.layout == kDense128 ? packed.find_dense(distance.low)
                                     : packed.table.find(packed.hash(distance.low), AnyCandidate{});
  }
  if (table.has(kRowKeys)) return unreadable();
  const u128 row = query.bits;
  return lookup_hashed_row(here, &row, sizeof row);
}

/// Looks in a table of rows of `bytes` bytes.
template <bool Constant = false>
KEYLINK_FN Match lookup_row(const keylink_view& view, const void* row, u32 bytes) {
  const auto table = read_view<Common>(view);
  if (bytes > kMostPackedRowBytes || !table.has_packed_rows())
    return lookup_hashed_row(view, row, bytes);
  if (table.key_bytes != bytes) return unreadable();
  u64 key = 0;
  if (!pack_row(Row{row, bytes, 0}, StoredColumns::of(table), key)) return miss();
  return lookup_narrow<Constant>(integer_view(view), Integer::from(key), false);
}

/// Looks in a table of any integer keys.
template <bool Constant = false>
KEYLINK_FN Match lookup(const keylink_view& view, Integer query) {
  const auto table = read_view<Common>(view);
  return !table.has(kShallowTrie) && table.key_bytes == 16
             ? lookup_wide<Constant>(view, query, table.has(kSignedKeys))
             : lookup_narrow<Constant>(view, query, table.has(kSignedKeys));
}

/// Traps on a map, whose matches may carry values in place of positions.
KEYLINK_FN void require_index(const keylink_view& view) {
  if (read_view<Common>(view).value_bytes != 0) trap();
}

/// The integer key at `position`, as a `Word`. Traps if the position is out of range, if the keys
/// are wider than `Word`, or if the table is hashed and did not keep its keys.
template <class Word, bool Constant = false>
KEYLINK_FN Integer key_at(const keylink_view& view, u64 position) {
  const auto table = read_view<Common>(view);
  const bool is_signed = table.has(kSignedKeys);
  if (position >= table.count) trap();
  if (takes_short_walk<Constant>(table, view)) {
    return Integer::from_word(read_view<Trie>(view).key_at<u64, true, Constant>(position),
                              is_signed);
  }
  if (table.is_trie(kTrie)) {
    return Integer::from_word(read_view<Trie>(view).key_at<u64, false, Constant>(position),
                              is_signed);
  }
  if (table.layout == kSorted) {
    return Integer::from_word(read_view<Sorted>(view).key_at<u64>(position), is_signed);
  }
  if (table.layout == kSparseTrie) {
    return Integer::from_word(read_view<SparseTrie>(view).key_at<u64>(position), is_signed);
  }
  if (table.layout == kRadixTree) {
    return Integer::from_word(read_view<RadixTree>(view).key_at<u64>(position), is_signed);
  }
  if (table.layout == kPacked || table.layout == kDense) {
    return Integer::from_word(read_view<Packed>(view).key_at<u64>(position), is_signed);
  }
  if constexpr (sizeof(Word) == 16) {
    if (table.layout == kPacked128 || table.layout == kDense128) {
      return Integer::from_word(read_view<Packed>(view).key_at<u128>(position), is_signed);
    }
    if (table.layout == kSparseTrie128) {
      return Integer::from_word(read_view<SparseTrie>(view).key_at<u128>(position), is_signed);
    }
    if (table.layout == kRadixTree128) {
      return Integer::from_word(read_view<RadixTree>(view).key_at<u128>(position), is_signed);
    }
    if (table.is_trie(kTrie128)) {
      return Integer::from_word(read_view<Trie>(view).key_at<u128, false, Constant>(position),
                                is_signed);
    }
    if (table.layout == kSorted128) {
      return Integer::from_word(read_view<Sorted>(view).key_at<u128>(position), is_signed);
    }
  }
  const bool hashed = table.layout == kHashed32 || table.layout == kHashed64 ||
                      (sizeof(Word) == 16 && table.layout == kHashedRows);
  if (!hashed || table.keys == 0 || table.has(kRowKeys)) trap();
  const u64 address = stored_key_address(table, position);
  u128 stored{};
  if (table.key_bytes <= 4) {
    stored.low = load<u32>(address);
  } else if (sizeof(Word) == 8 || table.key_bytes == 8) {
    stored.low = load<u64>(address);
  } else {
    stored = load<u128>(address);
  }
  return Integer::from_bytes(stored, table.key_bytes, is_signed);
}

/// Copies the row at `position`. Traps unless the table has its keys, and they have `bytes` bytes.
template <bool Constant = false>
KEYLINK_FN void row_at(const keylink_view& view, u64 position, void* row, u32 bytes) {
  const auto table = read_view<Common>(view);
  if (bytes > kMostPackedRowBytes || !table.has_packed_rows())
    return read_stored_key(table, position, row, bytes);
  if (table.key_bytes != bytes) trap();
  const u64 key = key_at<u64, Constant>(integer_view(view), position).bits.low;
  unpack_row(key, StoredColumns::of(table), row, bytes);
}

/// Values of up to 8 bytes are padded to a power of two, so that none straddles a word.
KEYLINK_FN constexpr u64 stored_value_bytes(u32 bytes) {
  if (bytes <= 2 || bytes > 8) return bytes;
  return bytes <= 4 ? 4 : 8;
}

/// Where the value of a match is. Values of more than 8 bytes always have an address.
KEYLINK_FN u64 value_address(const keylink_view& view, Match match) {
  const auto table = read_view<Common>(view);
  if (table.values == 0) trap();
  return table.address + table.values + match.payload * stored_value_bytes(table.value_bytes);
}

/// The value of a match, if it has at most 8 bytes, in the low bytes of a word of zeros.
KEYLINK_FN u64 value_bits(const keylink_view& view, Match match) {
  const auto table = read_view<Common>(view);
  if (table.has(kInlineValues)) return match.payload;
  if (table.value_bytes > 8) trap();
  const u64 address = value_address(view, match);
  return load<u64>(address & ~u64{7}) >> address % 8 * 8 & ones(8 * table.value_bytes);
}

}  // namespace keylink::device

#endif
