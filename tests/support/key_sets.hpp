#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include <keylink/device/hash.hpp>

namespace keylink::test {

using Keys = std::vector<std::uint64_t>;
using Wide = __uint128_t;

/// Distinct keys in no order. Those from `first` on differ from those before it.
template <class Key = std::uint64_t>
std::vector<Key> shuffled(std::size_t count, std::uint64_t first = 0) {
  std::vector<Key> keys(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = device::mix(first + i + 99);
    if constexpr (sizeof(Key) == 16) {
      keys[i] = Key(Wide{bits} << 64 | device::mix(bits));
    } else {
      keys[i] = Key(sizeof(Key) == 8 ? bits : device::hash32(std::uint32_t(first + i), 5));
    }
  }
  return keys;
}

template <class Key>
std::vector<Key> sorted(std::vector<Key> keys) {
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

template <class Key>
std::vector<Key> reversed(std::vector<Key> keys) {
  std::reverse(keys.begin(), keys.end());
  return keys;
}

/// The words of `bits` bits with `ones` ones, ascending.
template <class Key = std::uint64_t>
std::vector<Key> combinations(unsigned bits, unsigned ones) {
  std::vector<Key> keys;
  for (Key key = (Key{1} << ones) - 1; key >> bits == 0;) {
    keys.push_back(key);
    const Key lowest = key & -key;
    const Key carried = key + lowest;
    key = carried | (key ^ carried) / lowest >> 2;
  }
  return keys;
}

/// One in `one_in` of the keys, at random. Such a basis has no equal subtrees.
template <class Key>
std::vector<Key> thinned(std::vector<Key> keys, unsigned one_in) {
  const auto dropped = [&](Key key) { return device::mix(std::uint64_t(key)) % one_in != 0; };
  keys.erase(std::remove_if(keys.begin(), keys.end(), dropped), keys.end());
  return keys;
}

/// Up to `count` ascending keys, with about as many of each bit length.
template <class Key = std::uint64_t>
std::vector<Key> log_uniform(std::size_t count) {
  std::vector<Key> keys = shuffled<Key>(count);
  for (std::size_t i = 0; i < count; ++i) keys[i] >>= i % (8 * sizeof(Key) - 8);
  return sorted(keys);
}

/// Runs of `length` keys with small gaps, which begin at `starts`.
template <class Key>
std::vector<Key> runs_from(const std::vector<Key>& starts, unsigned length) {
  std::vector<Key> keys;
  for (Key key : starts) {
    for (unsigned i = 0; i < length; ++i) keys.push_back(key += 1 + device::mix(keys.size()) % 3);
  }
  return sorted(keys);
}

template <class T>
std::vector<T> in_no_order(std::vector<T> keys) {
  std::shuffle(keys.begin(), keys.end(), std::mt19937_64(keys.size()));
  return keys;
}

/// `count` keys from `least` to `least + extent`, with both of those, in no order.
template <class Key>
std::vector<Key> spread(std::size_t count, Key least, std::uint64_t extent) {
  std::mt19937_64 random(extent);
  const std::uint64_t step = extent / (count - 1);
  std::vector<Key> keys{least, Key(Wide(least) + extent)};
  for (std::uint64_t i = 1; i + 1 < count; ++i)
    keys.push_back(Key(Wide(least) + i * step + random() % step));
  return in_no_order(keys);
}

/// The (up, down) pairs with half of `sites` ones in each, ascending.
template <class Column>
std::vector<std::array<Column, 2>> hubbard_pairs(int sites) {
  std::vector<std::array<Column, 2>> pairs;
  for (unsigned word = 0; word < 1U << 2 * sites; ++word) {
    const unsigned up = word >> sites, down = word % (1U << sites);
    if (__builtin_popcount(up) == sites / 2 && __builtin_popcount(down) == sites / 2)
      pairs.push_back({Column(up), Column(down)});
  }
  return pairs;
}

template <class Column>
std::vector<std::array<Column, 3>> voxels(std::size_t count, int side) {
  std::vector<std::array<Column, 3>> rows;
  for (const int cell : spread(count, 0, std::uint64_t(side) * side * side - 1)) {
    rows.push_back({Column(cell / side / side - side / 2), Column(cell / side % side - 7),
                    Column(cell % side + 3)});
  }
  return rows;
}

}  // namespace keylink::test
