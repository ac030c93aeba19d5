// The keys of every workload, as functions of their position that run on either device.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#ifdef __CUDACC__
#define BENCH_FN __host__ __device__ inline
#else
#define BENCH_FN inline
#endif

namespace bench {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using u128 = __uint128_t;

struct Row12 {
  u32 x, y, z;
};

/// A bijection on words of `bits` bits that keeps 0, with MurmurHash3's constants. It is not one
/// of the hashes under test.
BENCH_FN u64 scramble(u64 word, int bits = 64) {
  const u64 mask = ~u64{0} >> (64 - bits);
  const int shift = bits / 2 + 1;
  word &= mask;
  word = (word ^ word >> shift) * 0xff51afd7ed558ccdULL & mask;
  word = (word ^ word >> shift) * 0xc4ceb9fe1a85ec53ULL & mask;
  return word ^ word >> shift;
}

/// A uniform number below `range`, fixed by `seed`.
BENCH_FN u64 pick(u64 seed, u64 range) { return u64(u128{scramble(seed + 1)} * range >> 64); }

/// Distinct uniform keys in no order. All ones, which cuCollections reserves, comes last.
template <class Key>
BENCH_FN Key shuffled_key(u64 position) {
  if constexpr (sizeof(Key) <= 8) {
    return Key(~scramble(~position, 8 * sizeof(Key)));
  } else {
    const u64 low = shuffled_key<u64>(position);
    if constexpr (std::is_same_v<Key, Row12>) {
      return {u32(low), u32(low >> 32), u32(scramble(low))};
    } else {
      return u128{scramble(low)} << 64 | low;
    }
  }
}

/// Results are written as 32 bits, to which every bit of a wider one contributes.
BENCH_FN u32 fold(u64 word) { return u32(word ^ word >> 32); }

/// The words of `bits` bits with `ones` ones whose positions add up to `sum`, or to anything if
/// `sum` is 0.
struct Sector {
  int bits, ones, sum;

  [[nodiscard]] BENCH_FN int weight(int bit) const { return sum == 0 ? 0 : bit; }
  [[nodiscard]] BENCH_FN int cell(int bit, int left, int rest) const {
    return (bit * (ones + 1) + left) * (sum + 1) + rest;
  }

  /// At `cell(bit, left, rest)`, the ways to place `left` ones that add up to `rest` below `bit`.
  /// The last cell is the sector's size.
  [[nodiscard]] std::vector<u64> count_table() const {
    std::vector<u64> ways(cell(bits, ones, sum) + 1);
    ways[0] = 1;
    for (int bit = 0; bit < bits; ++bit) {
      for (int left = 0; left <= ones; ++left) {
        for (int rest = 0; rest <= sum; ++rest) {
          const bool can_set = left > 0 && rest >= weight(bit);
          ways[cell(bit + 1, left, rest)] =
              ways[cell(bit, left, rest)] +
              (can_set ? ways[cell(bit, left - 1, rest - weight(bit))] : 0);
        }
      }
    }
    return ways;
  }

  /// The word at `position` in ascending order.
  template <class Key>
  BENCH_FN Key word(const u64* ways, u64 position) const {
    Key key = 0;
    for (int bit = bits - 1, left = ones, rest = sum; bit >= 0; --bit) {
      const u64 with_zero = ways[cell(bit, left, rest)];
      const bool set = position >= with_zero;
      key = key << 1 | Key(set);
      if (set) {
        position -= with_zero;
        rest -= weight(bit);
        --left;
      }
    }
    return key;
  }
};

inline Sector spin(int sites) { return {sites, sites / 2, 0}; }

/// The Laughlin sector.
inline Sector hall(int electrons) {
  return {3 * electrons - 2, electrons, 3 * electrons * (electrons - 1) / 2};
}

/// The translations of a periodic lattice, and perhaps the flip of all spins. A ring has one row.
struct Symmetry {
  int columns, rows;
  bool flip;
  u64 first_column = 0;

  Symmetry(int width, int height, bool with_flip) : columns(width), rows(height), flip(with_flip) {
    for (int row = 0; row < rows; ++row) first_column |= u64{1} << row * columns;
  }

  /// Some translation puts a zero on top, so the least states are among these.
  [[nodiscard]] Sector candidates() const { return {columns * rows - 1, columns * rows / 2, 0}; }

  /// Whether `state` is the least of its images.
  BENCH_FN bool operator()(u64 state) const {
    const int sites = columns * rows;
    const u64 all = (u64{1} << sites) - 1;
    u64 image = state;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        if (image < state || (flip && (image ^ all) < state)) return false;
        image = (image << 1 & all & ~first_column) | (image >> (columns - 1) & first_column);
      }
      image = (image << columns | image >> (sites - columns)) & all;
    }
    return true;
  }
};

}  // namespace bench
