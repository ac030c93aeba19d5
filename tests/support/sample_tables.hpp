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

inline std::vector<SampleTable> sample_tables(Device device) {
  const auto with = [&](Layout layout, bool keep_keys = false, bool assume_present = false) {
    Options options;
    options.device = device;
    options.layout = layout;
    options.keep_keys = keep_keys;
    options.assume_present = assume_present;
    return options;
  };
  Keys skewed = sorted(shuffled(150));
  for (std::uint64_t key = 0; key < 50; ++key) skewed.push_back(~std::uint64_t{100} + 2 * key);
  std::vector<std::array<std::int16_t, 3>> rows(100);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = {std::int16_t(i), -1, std::int16_t(i % 7)};
  const auto ids = shuffled<std::uint32_t>(60);
  using ById = Index<Tagged, HashId<32>, SameId>;
  return {
      sample_index("hashed32", shuffled<std::int32_t>(400), with(Layout::hashed, true)),
      sample_index("hashed64", shuffled(200), with(Layout::hashed)),
      sample_index("hashed128", shuffled<Wide>(100), with(Layout::hashed)),
      sample_index("present64", shuffled(400), with(Layout::hashed, false, true)),
      sample_index("rows", rows, with(Layout::hashed)),
      sample_index("trie", reversed(combinations(12, 6)), with(Layout::trie)),
      sample_index("trie128", combinations<Wide>(70, 1), with(Layout::trie)),
      sample_index("sorted", skewed, with(Layout::sorted)),
      sample_index("sorted128", sorted(shuffled<__int128_t>(60)), with(Layout::sorted)),
      sample_map<std::uint64_t, std::uint64_t>("map_inline", shuffled(100), with(Layout::hashed)),
      sample_map<std::uint32_t, Wide>("map_stored", shuffled<std::uint32_t>(100),
                                      with(Layout::hashed)),
      sample_map<std::uint64_t, std::uint16_t>("map_trie", combinations(9, 4), with(Layout::trie)),
      {"user_hashed", ById(tagged(ids, 0)).to(device), {}, [ids](const Table& table) {
         return ById(table.to(Device::cpu())).find(ids) == counting(ids.size());
       }}};
}

}  // namespace keylink::test
