// Keys and queries for the kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <random>
#include <set>
#include <vector>

#include <keylink/keylink.hpp>

constexpr std::size_t kKeys = 5000;

template <class T>
T random_bits(std::mt19937_64& random) {
  std::array<std::uint64_t, 5> words{};
  std::generate(words.begin(), words.end(), std::ref(random));
  T value;
  std::memcpy(&value, words.data(), sizeof value);
  return value;
}

/// Random keys. A quarter of the integers are small, so that narrow queries find some. Those for
/// either trie are dense, and negative or at the top of their range.
template <class Key>
std::vector<Key> make_keys(keylink::Encoding encoding, std::mt19937_64& random) {
  const bool dense =
      encoding == keylink::Encoding::trie || encoding == keylink::Encoding::sparse_trie;
  std::set<Key> distinct;
  while (distinct.size() < kKeys) {
    Key key = random_bits<Key>(random);
    if constexpr (keylink::device::kIsInteger<Key>) {
      if (dense || random() % 4 == 0) key = Key(key % 16384);
      if (dense) key = Key(key | ~Key{16383});
    }
    distinct.insert(key);
  }
  std::vector<Key> keys(distinct.begin(), distinct.end());
  if (encoding == keylink::Encoding::hashed) std::shuffle(keys.begin(), keys.end(), random);
  return keys;
}

/// Each key, converted as C++ does, and a copy with one bit flipped.
template <class Query, class Key>
std::vector<Query> make_queries(const std::vector<Key>& keys, std::mt19937_64& random) {
  std::vector<Query> queries;
  for (const Key& key : keys) {
    queries.insert(queries.end(), 2, Query(key));
    reinterpret_cast<unsigned char*>(&queries.back())[random() % sizeof(Query)] ^= 1U
                                                                                   << random() % 8;
  }
  return queries;
}
