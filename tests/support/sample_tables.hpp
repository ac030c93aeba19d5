// A small table of each kind. tests/data holds each as saved, under its name.
#pragma once

#include <functional>
#include <string>

#include "key_sets.hpp"
#include "on_device.hpp"
#include "tagged.hpp"

namespace keylink::test {

struct SampleTable {
  std::string name;
  Table table;
  std::vector<char> key_bytes;
  /// Whether a table answers as this one should.
  std::function<bool(const Table&)> answers;
};

template <class Key>
std::vector<char> bytes_of(const std::vector<Key>& keys) {
  const auto* first = reinterpret_cast<const char*>(keys.data());
  return {first, first + keys.size() * sizeof(Key)};
}

template <class Key>
SampleTable sample_index(const char* name, const std::vector<Key>& keys, const Options& options) {
  return {name, Index(keys, options), bytes_of(keys), [keys](const Table& table) {
            const Index<Key> index(table);
            return index.find(keys) == counting(keys.size()) &&
                   (index.info().has_keys == 0 || all_keys<Key>(index) == keys);
          }};
}

template <class Key, class Value>
SampleTable sample_map(const char* name, const std::vector<Key>& keys, const Options& options) {
  const auto values = shuffled<Value>(keys.size(), 7);
  return {name, FrozenMap(keys, values, options), bytes_of(keys),
          [=](const Table& table) { return FrozenMap<Key, Value>(table).get(keys, 0) == values; }};
}

template <class Key>
SampleTable sample_hash_map(const char* name, const std::vector<Key>& keys,
                            const Options& options) {
  const auto values = shuffled<float>(keys.size());
  HashMap<Key, float> map(std::int64_t(keys.size()), options);
  map.insert(keys, values);
  return {name, map, bytes_of(keys), [=](const Table& table) {
            return table.size() == std::int64_t(keys.size()) &&
                   HashMap<Key, float>(table).get(keys, 0) == values;
          }};
}

/// Two runs of 2^36 keys.
inline SampleTable sample_long_trie(Options options) {
  options.strides = {1, 6, 6, 6, 6, 6, 6, 6, 6, 6, 4};
  Rule::Numbers between(64);
  std::fill(between.begin() + 36, between.end() - 1, 1);
  const Keys keys{5, 1ULL << 35, (1ULL << 63) + 9};
  return {"long_trie", Index(Rule(64).sum(between, Sum::equals(0)), options), bytes_of(keys),
          [keys](const Table& table) {
            const Index<std::uint64_t> index(table);
            return index.find(keys) == Positions{5, 1LL << 35, (1LL << 36) + 9} &&
                   index.key_at((1LL << 36) + 9) == keys.back();
          }};
}

inline SampleTable sample_hash_set(const Options& options) {
  const Positions keys{-1, -2, -3, 0, 5, 77};
  HashSet<std::int64_t> set(10, options);
  set.insert(keys);
  set.erase(Positions{5, -2});
  return {"hash_set", set, bytes_of(keys), [](const Table& table) {
            return HashSet<std::int64_t>(table).freeze().find(Positions{-3, -1, 0, 77, 5}) ==
                       Positions{0, 1, 2, 3, -1} &&
                   HashSet<std::int64_t>(table).contains(77);
          }};
}

inline SampleTable sample_multimap(const Options& options) {
  const Keys keys{4, 2, 4, 9, 4};
  return {"multimap", MultiMap(keys, std::vector<short>{1, 2, 3, 4, 5}, options), bytes_of(keys),
          [](const Table& table) {
            Positions positions(4);
            std::vector<short> values(4);
            MultiMap<std::uint64_t, short>(table).retrieve(Keys{9, 1, 4}, positions, values);
            return positions == Positions{0, 2, 2, 2} && values == std::vector<short>{4, 1, 3, 5};
          }};
}

inline SampleTable sample_pair_list(const Options& options) {
  using Builder = MultiMapBuilder<std::uint64_t, short>;
  const Builder builder(5);
  const Keys keys{4, 2, 4};
  for (const std::uint64_t key : keys) builder.view().insert(key, short(builder.size()));
  return {"pair_list", builder.to(options.device), bytes_of(keys), [](const Table& table) {
            Positions positions(3);
            std::vector<short> values(3);
            Builder(table).finish().retrieve(Keys{2, 4}, positions, values);
            return positions == Positions{0, 1, 1} && values == std::vector<short>{1, 0, 2};
          }};
}

inline SampleTable sample_counter(const Options& options) {
  DistinctCounter<> counter(8, options);
  counter.add(shuffled(1000));
  return {"counter", counter, {}, [estimate = counter.estimate()](const Table& table) {
            DistinctCounter<> copy(table.to(table.device()));
            copy.add(shuffled(1000));
            return DistinctCounter<>(table).estimate() == estimate && copy.estimate() == estimate;
          }};
}

inline std::vector<SampleTable> sample_tables(Device device) {
  const auto with = [&](Layout layout, bool keep_keys = false, bool assume_present = false) {
    Options options;
    options.device = device;
    options.layout = layout;
    options.keep_keys = keep_keys;
    options.assume_present = assume_present;
    return options;
  };
  Options deep = with(Layout::trie);
  deep.strides = {2, 2, 2, 3};
  Options for_products = with(Layout::sorted);
  for_products.tune = Tune::products;
  Keys skewed = sorted(shuffled(150));
  for (std::uint64_t key = 0; key < 50; ++key) skewed.push_back(~std::uint64_t{100} + 2 * key);
  std::vector<std::array<std::int16_t, 3>> rows(100);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {std::int16_t(i), -1, std::int16_t(i % 7)};
  Keys edges = shuffled(3000);
  for (std::uint64_t& edge : edges) edge = (edge >> (54 + edge % 8)) << 40 | (edge >> 8 & 0xfffff);
  const auto ids = shuffled<std::uint32_t>(60);
  using ById = Index<Tagged, HashId<32>, SameId>;
  return {
      sample_index("hashed32", shuffled<std::int32_t>(400), with(Layout::hashed, true)),
      sample_index("hashed64", shuffled(200), with(Layout::hashed)),
      sample_index("hashed128", shuffled<Wide>(100), with(Layout::hashed)),
      sample_index("present64", shuffled(400), with(Layout::hashed, false, true)),
      sample_index("rows", rows, with(Layout::hashed)),
      sample_index("trie", reversed(combinations(12, 6)), with(Layout::trie)),
      sample_index("trie_narrow", combinations(14, 4), deep),
      sample_index("trie128", combinations<Wide>(70, 1), with(Layout::trie)),
      sample_index("sorted", skewed, with(Layout::sorted)),
      sample_index("sorted128", sorted(shuffled<__int128_t>(60)), with(Layout::sorted)),
      sample_index("sparse_trie", thinned(combinations(16, 8), 8), for_products),
      sample_index("sparse_trie128", runs_from(sorted(shuffled<Wide>(3)), 400), for_products),
      sample_long_trie(with(Layout::trie)),
      sample_index("radix_tree", log_uniform(1200), with(Layout::sorted)),
      sample_index("radix_tree128", log_uniform<__int128_t>(1200), with(Layout::sorted)),
      sample_index("radix_tree_gap", sorted(edges), with(Layout::sorted)),
      sample_index("packed", spread<std::int64_t>(1100, -9, 1ULL << 38),
                   with(Layout::hashed, true)),
      sample_index("packed128", spread<Wide>(1100, Wide{1} << 99, 1 << 20), with(Layout::hashed)),
      sample_index("dense", spread<std::int16_t>(1100, -9, 1500), with(Layout::hashed, true)),
      sample_index("dense128", spread<__int128_t>(1100, -9, 1500), with(Layout::hashed)),
      sample_index("packed_rows", voxels<std::int16_t>(1100, 100), with(Layout::hashed)),
      sample_index("trie_rows", hubbard_pairs<std::uint8_t>(6), with(Layout::trie)),
      sample_map<std::uint64_t, std::uint64_t>("map_inline", shuffled(100), with(Layout::hashed)),
      sample_map<std::uint32_t, Wide>("map_stored", shuffled<std::uint32_t>(100),
                                      with(Layout::hashed)),
      sample_map<std::uint64_t, std::uint16_t>("map_trie", combinations(9, 4), with(Layout::trie)),
      sample_hash_map("hash_map32", shuffled<std::uint32_t>(50), with(Layout::automatic)),
      sample_hash_map("hash_map64", shuffled(30), with(Layout::automatic)),
      sample_hash_map("hash_map128", shuffled<Wide>(20), with(Layout::automatic)),
      sample_hash_set(with(Layout::automatic)),
      sample_multimap(with(Layout::automatic)),
      sample_pair_list(with(Layout::automatic)),
      sample_counter(with(Layout::automatic)),
      {"user_hashed", ById(tagged(ids, 0)).to(device), {}, [ids](const Table& table) {
         return ById(table.to(Device::cpu())).find(ids) == counting(ids.size());
       }}};
}

}  // namespace keylink::test
