#pragma once

#include <algorithm>
#include <cstdint>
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

}  // namespace keylink::test
