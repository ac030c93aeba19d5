// The keys of every workload, as functions of their position that run on either device.
#pragma once

#include <type_traits>
#include <vector>

#include "harness/integers.hpp"

#ifdef __CUDACC__
#define BENCH_FN __host__ __device__ inline
#else
#define BENCH_FN inline
#endif

namespace bench {

struct Row12 {
  u32 x, y, z;
};

template <int Columns>
struct LongRow {
  i64 columns[Columns];
};

/// A bijection on words of `bits` bits that maps 0 to 0, with the constants of MurmurHash3's
/// finaliser. It differs from KeyLink's hashes, so that the keys cannot favour them.
BENCH_FN u64 scramble(u64 word, int bits = 64) {
  const u64 mask = ~u64{0} >> (64 - bits);
  const int shift = bits / 2 + 1;
  word &= mask;
  word = (word ^ word >> shift) * 0xff51afd7ed558ccdULL & mask;
  word = (word ^ word >> shift) * 0xc4ceb9fe1a85ec53ULL & mask;
  return word ^ word >> shift;
}

/// A uniform number below `range`, fixed by `seed`.
BENCH_FN u64 random_below(u64 seed, u64 range) {
  return u64(u128{scramble(seed + 1)} * range >> 64);
}

/// Distinct uniform keys in no order. cuCollections reserves the key of all ones, so that has
/// the last position, which no case reaches.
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

/// Kernels write 32 bits a result. Every bit of a wider result contributes, so that the compiler
/// cannot skip a part of the lookup.
BENCH_FN u32 fold_to_32(u64 word) { return u32(word ^ word >> 32); }

/// A symmetry sector of a physics basis: the words of `bits` bits with `ones` ones whose positions
/// add up to `sum`, or to anything if `sum` is 0.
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

/// The states of `sites` spins with half of them up.
inline Sector spin(int sites) { return {sites, sites / 2, 0}; }

/// The sector of the Laughlin state at filling 1/3, a basis of the fractional quantum Hall effect.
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

  /// Some translation puts a zero on top, so every representative is among these.
  [[nodiscard]] Sector candidates() const { return {columns * rows - 1, columns * rows / 2, 0}; }

  /// Whether `state` represents its orbit: no symmetry maps it to a lesser state.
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
