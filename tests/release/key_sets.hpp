// Keys of each shape that a newer library may want to store in a newer layout, which the release's
// kernels could not read.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <random>
#include <set>
#include <vector>

#include "routes.hpp"

namespace release {

template <class Key>
struct KeySet {
  KeyType type;
  const char* dtype;  ///< as the command spells the type
  std::vector<Key> keys;
  std::vector<Key> absent;  ///< drawn like the keys, so that they lie among them

  /// The keys, and then the absent ones.
  std::vector<Key> queries() const {
    std::vector<Key> all = keys;
    all.insert(all.end(), absent.begin(), absent.end());
    return all;
  }
};

/// Every fifth of the distinct `candidates` is left out of the keys.
template <class Key>
KeySet<Key> split(KeyType type, const char* dtype, const std::vector<Key>& candidates) {
  KeySet<Key> set{type, dtype, {}, {}};
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    (i % 5 == 4 ? set.absent : set.keys).push_back(candidates[i]);
  }
  return set;
}

template <class Key>
KeySet<Key> shuffled(KeySet<Key> set) {
  std::shuffle(set.keys.begin(), set.keys.end(), std::mt19937(1));
  return set;
}

/// Distinct results of `draw(random)`, ascending.
template <class Key, class Draw>
KeySet<Key> drawn(KeyType type, const char* dtype, const Draw& draw) {
  constexpr std::size_t kCandidates = 40'000;
  std::mt19937_64 random(2);
  std::set<Key> distinct;
  while (distinct.size() < kCandidates) distinct.insert(Key(draw(random)));
  return split(type, dtype, std::vector<Key>(distinct.begin(), distinct.end()));
}

/// The words of `bits` bits that have half of them set, ascending. One in `keep_one_in` is a key,
/// and any other is absent.
inline KeySet<std::uint64_t> spin_basis(int bits, unsigned keep_one_in) {
  KeySet<std::uint64_t> set{KeyType::u64, "uint64", {}, {}};
  std::mt19937 random(3);
  for (std::uint64_t word = 0; word >> bits == 0; ++word) {
    if (2 * __builtin_popcountll(word) != bits) continue;
    if (random() % keep_one_in != 0) continue;
    set.keys.push_back(word);
    if (set.keys.size() % 4 == 0) set.absent.push_back(word ^ 1);
  }
  return set;
}

/// The cells of a small grid, in order, with negative coordinates too.
inline KeySet<Row> voxels() {
  constexpr int kSide = 32;
  std::vector<Row> cells(kSide * kSide * kSide);
  for (int i = 0; i < int(cells.size()); ++i) {
    cells[i] = {i / kSide / kSide - 10, i / kSide % kSide, i % kSide - 20};
  }
  return split(KeyType::row, "int32[3]", cells);
}

struct KeySets {
  using Random = std::mt19937_64;
  using u32 = std::uint32_t;
  using u64 = std::uint64_t;

  KeySet<u64> sorted64 = drawn<u64>(KeyType::u64, "uint64", [](Random& next) { return next(); });
  KeySet<u64> shuffled64 = shuffled(sorted64);
  KeySet<u32> shuffled32 =
      shuffled(drawn<u32>(KeyType::u32, "uint32", [](Random& next) { return next(); }));
  KeySet<__uint128_t> shuffled128 = shuffled(drawn<__uint128_t>(
      KeyType::u128, "uint128", [](Random& next) { return __uint128_t{next()} << 50; }));
  /// Signed keys that nearly fill a range much narrower than their type.
  KeySet<std::int64_t> narrow = shuffled(drawn<std::int64_t>(
      KeyType::i64, "int64", [](Random& next) { return next() % 50'000 - 20'000; }));
  /// Ascending IDs in 16 dense clusters, far apart.
  KeySet<u64> clustered = drawn<u64>(KeyType::u64, "uint64", [](Random& next) {
    const u64 cluster = next() % 16;
    return (cluster * cluster << 48) + next() % 10'000;
  });
  KeySet<u64> basis = spin_basis(18, 1);
  /// A thinned basis is clustered in its bits, and has no equal subtrees.
  KeySet<u64> thinned_basis = spin_basis(20, 4);
  KeySet<Row> sorted_rows = voxels();
  KeySet<Row> shuffled_rows = shuffled(sorted_rows);
};

/// Calls `test` with each `KeySet`.
template <class Test>
void for_each_key_set(const Test& test) {
  static const KeySets kSets;
  const auto run = [&](const char* name, const auto& set) {
    SCOPED_TRACE(name);
    test(set);
  };
  run("sorted64", kSets.sorted64);
  run("shuffled64", kSets.shuffled64);
  run("shuffled32", kSets.shuffled32);
  run("shuffled128", kSets.shuffled128);
  run("narrow", kSets.narrow);
  run("clustered", kSets.clustered);
  run("basis", kSets.basis);
  run("thinned_basis", kSets.thinned_basis);
  run("sorted_rows", kSets.sorted_rows);
  run("shuffled_rows", kSets.shuffled_rows);
}

}  // namespace release
