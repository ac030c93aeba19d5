// The rank of any integer among the keys of an ordered table.
#ifndef KEYLINK_DEVICE_LOWER_BOUND_HPP
#define KEYLINK_DEVICE_LOWER_BOUND_HPP

#include "lookup.hpp"

namespace keylink::device {

/// Whether the keys of an ordered table descend. Such keys have every bit flipped, and a trie flips
/// its lowest bits once more.
KEYLINK_FN bool descends(const keylink_view& view) {
  const auto table = read_view<Common>(view);
  if (table.is_trie(kTrie) || table.is_trie(kTrie128))
    return (read_view<Trie>(view).base.low & 1) == 0;
  const bool in_buckets = table.layout == kSorted || table.layout == kSorted128;
  return ((in_buckets ? read_view<Sorted>(view).flip : read_view<Radix>(view).flip).low & 1) != 0;
}

/// `Word` is that of the table's keys, and can hold `query`.
template <class Word>
KEYLINK_FN u64 rank_of(const keylink_view& view, Integer query) {
  constexpr bool kWide = sizeof(Word) == 16;
  const auto table = read_view<Common>(view);
  const Word key = to_word<Word>(query.bits);
  if (table.layout == (kWide ? kSorted128 : kSorted)) return read_view<Sorted>(view).rank_of(key);
  if (table.layout == (kWide ? kSparseTrie128 : kSparseTrie))
    return read_view<SparseTrie>(view).rank_of(key);
  if (table.layout == (kWide ? kRadixTree128 : kRadixTree))
    return read_view<RadixTree>(view).rank_of(key);
  const auto trie = read_view<Trie>(view);
  const Match rank = trie.find<false, false, true>(key);
  if (rank.found) return rank.payload;
  // The key leaves the prefix that all keys share, which is the top of `base`. With the sign and
  // the direction flipped away, the two compare as unsigned words.
  const Word sign = to_word<Word>(u64{table.has(kSignedKeys)}) << (8 * sizeof(Word) - 1);
  const Word invert = descends(view) ? to_word<Word>(u128{~u64{0}, ~u64{0}}) : Word{};
  const Word prefix = to_word<Word>(trie.base) ^ invert ^ sign;
  return (key ^ invert ^ sign) < prefix ? 0 : table.count;
}

/// How many keys come before `query` in the table's order. Traps on a hashed table, and unless
/// `MayBeWide`, on one of 128-bit keys.
template <bool MayBeWide>
KEYLINK_FN u64 lower_bound(const keylink_view& view, Integer query) {
  const auto table = read_view<Common>(view);
  const bool wide = table.key_bytes == 16;
  if (!table.is_ordered() || (wide && !MayBeWide)) trap();
  const bool is_signed = table.has(kSignedKeys);
  if (!(wide ? query.fits<u128>(is_signed) : query.fits<u64>(is_signed)))
    return query.negative != descends(view) ? 0 : table.count;
  if constexpr (MayBeWide) {
    if (wide) return rank_of<u128>(view, query);
  }
  return rank_of<u64>(view, query);
}

}  // namespace keylink::device

#endif
