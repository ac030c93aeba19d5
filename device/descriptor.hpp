// What the words of a `keylink_view` mean. Saved tables and emitted code depend on every number
// here.
#ifndef KEYLINK_DEVICE_DESCRIPTOR_HPP
#define KEYLINK_DEVICE_DESCRIPTOR_HPP

#include "bits.hpp"
#include "view.h"

namespace keylink::device {

/// A block begins with a header of this size. The layout's main array follows it.
constexpr u64 kHeaderBytes = 256;

/// A layout number fixes its hash and its arrays for good. Lookups trap on any other number.
enum LayoutId : u32 {
  kTrie = 1,      // ordered keys of up to 64 bits
  kSorted = 2,    // likewise
  kHashed32 = 3,  // integer keys of up to 32 bits
  kHashed64 = 4,
  kHashedRows = 5,  // rows and 128-bit keys, each confirmed against the stored one
  kTrie128 = 6,
  kSorted128 = 7,
  kHashedByUser = 8,  // rows under the user's hash and equality
  kMutable = 9,
  kMutableByUser = 10,  // under the user's hash and equality
  kSketch = 11,         // a distinct counter's registers
  kSparseTrie = 12,     // from here on, format 2
  kSparseTrie128 = 13,
  kRadixTree = 14,
  kRadixTree128 = 15,
  kLongTrie = 17,  // `kTrie` and `kTrie128`, with `kLongCounts`
  kLongTrie128 = 22,
  kPacked = 24,  // integers in no order, by their distance from the least
  kPacked128 = 25,
  kDense = 26,
  kDense128 = 27,
  kPairList = 28,  // the pairs that kernels append for a multimap
};

/// Added to the number of a layout for 64-bit keys if those stand for rows, as in columns.hpp.
constexpr u32 kPackedRows = 32;

/// Added to a trie's layout number if its wide levels count keys in 40 bits, as its root does.
constexpr u32 kLongCounts = 16;

enum Flag : u32 {
  kSignedKeys = 1,
  kRowKeys = 2,            // the keys are rows, not integers
  kMaskedRows = 4,         // a mask of the bits that count precedes the stored rows
  kAssumePresent = 8,      // an absent key may match
  kInlineValues = 16,      // a match carries the value, not a position
  kShallowTrie = 32,       // `kTrie`, with three levels, under 2^32 keys and `root_shift` <= 32
  kMultiValues = 64,       // each value names a run of a multimap's items
  kStoredDistances = 128,  // a packed or dense table has kept its keys
};

/// Words 0 to 5, the same for every layout.
struct Common {
  u64 address;
  u32 layout;
  u32 flags;
  u64 count;
  u32 key_bytes;
  u32 value_bytes;  // 0 in an index
  u64 keys;         // offset of the keys by position, or 0 if they are not stored
  u64 values;       // offset of the values by position, or 0

  KEYLINK_FN bool has(Flag flag) const { return (flags & flag) != 0; }
  /// Whether the layout is `kTrie` or `kTrie128`, as given, or its long form.
  KEYLINK_FN bool is_trie(LayoutId trie) const { return (layout & ~kLongCounts) == trie; }
  KEYLINK_FN bool is_ordered() const {
    return is_trie(kTrie) || is_trie(kTrie128) || layout == kSorted || layout == kSorted128 ||
           (layout >= kSparseTrie && layout <= kRadixTree128);
  }
  KEYLINK_FN bool has_packed_rows() const { return (layout & kPackedRows) != 0; }
  /// Whether `key_at` works.
  KEYLINK_FN bool has_keys() const {
    return keys != 0 || is_ordered() || has(kStoredDistances) || has_packed_rows();
  }
};

/// Reads the view as `Common`, or as a layout's struct, which continues `Common` from word 6.
template <class Layout>
KEYLINK_FN Layout read_view(const keylink_view& view) {
  static_assert(sizeof(Layout) <= sizeof view);
  Layout layout;
  copy_bytes(&layout, &view, sizeof layout);
  return layout;
}

KEYLINK_FN keylink_view keep_here(const keylink_view& view) {
  keylink_view copy;
  KEYLINK_UNROLL
  for (u32 word = 0; word < 16; ++word) copy.words[word] = keep_here(view.words[word]);
  return copy;
}

/// The outcome of a lookup: a position, or the value itself under `kInlineValues`. A miss is -1.
struct Match {
  KEYLINK_FN Match(bool hit, u64 bits) : found(hit), payload(hit ? bits : ~u64{0}) {}

  bool found;
  u64 payload;

  KEYLINK_FN i64 position() const { return i64(payload); }
};

KEYLINK_FN Match miss() { return {false, 0}; }

/// For a table that this code cannot read: a newer layout, or another kind of key.
KEYLINK_FN Match unreadable() {
  trap();
  return miss();
}

}  // namespace keylink::device

#endif
