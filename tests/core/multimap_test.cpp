#include <map>
#include <random>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Multi);

template <class Key, class Value>
void compare_with_multimap(const std::vector<Key>& pool, std::size_t count,
                           const Options& options) {
  std::mt19937_64 random(count);
  std::multimap<Key, Value> model;
  MultiMap<Key, Value> map(std::vector<Key>{}, std::vector<Value>{}, options);
  std::vector<Key> all_keys;
  std::vector<Value> all_values;
  for (int batch = 0; batch < 3; ++batch) {
    std::vector<Key> keys(count);
    std::vector<Value> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = pool[random() % (1 + random() % (pool.size() - 1))];
      const Wide bits = shuffled<Wide>(1, random())[0];
      std::memcpy(&values[i], &bits, sizeof(Value));
      model.emplace(keys[i], values[i]);
    }
    map.extend(keys, values);
    all_keys.insert(all_keys.end(), keys.begin(), keys.end());
    all_values.insert(all_values.end(), values.begin(), values.end());
  }
  EXPECT_EQ(map.size(), model.size());
  EXPECT_TRUE(map.serialize() == MultiMap(all_keys, all_values).serialize());

  Positions counts(pool.size());
  map.count(pool, counts);
  for (const bool outer : {false, true}) {
    Positions expected_positions;
    std::vector<Value> expected_values;
    for (std::size_t i = 0; i < pool.size(); ++i) {
      ASSERT_EQ(counts[i], model.count(pool[i]));
      for (auto [at, end] = model.equal_range(pool[i]); at != end; ++at)
        expected_values.push_back(at->second);
      if (outer && counts[i] == 0) expected_values.push_back(Value{7});
      expected_positions.resize(expected_values.size(), std::int64_t(i));
    }
    const std::int64_t total = map.count_matches(pool, outer);
    Positions positions(total);
    std::vector<Value> values(total);
    EXPECT_EQ(outer ? map.retrieve_outer(pool, Value{7}, positions, values)
                    : map.retrieve(pool, positions, values),
              total);
    EXPECT_TRUE(positions == expected_positions);
    EXPECT_TRUE(values == expected_values);
  }
}

TEST_P(Multi, KeepsEachKeysValuesInInputOrder) {
  compare_with_multimap<std::uint64_t, int>({0, ~0ULL}, 0, options());
  compare_with_multimap<std::uint64_t, int>({0, ~0ULL, 1}, 2000, options());
  compare_with_multimap<std::int32_t, Wide>(shuffled<std::int32_t>(30'000), 20'000, options());
  compare_with_multimap<Wide, std::array<char, 3>>(shuffled<Wide>(500), 700, options());
  compare_with_multimap<std::array<short, 3>, std::uint8_t>({{1, 2, 3}, {1, 2, 4}, {0, 0, 0}}, 9,
                                                            options());
}

TEST_P(Multi, AResultTooLargeChangesNothing) {
  const MultiMap map(put(Keys{4, 2, 4}), put(Keys{1, 2, 3}));
  EXPECT_EQ(map.distinct_keys(), 2);
  EXPECT_TRUE(map.contains(2));
  Positions positions(3, -1);
  Keys values(2, 9);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"3 results", "room for 2"}, [&] {
    map.retrieve(Keys{2, 4}, positions, values);
  }));
  EXPECT_EQ(positions, Positions(3, -1));
  EXPECT_EQ(map.retrieve(Keys{}, positions, values), 0);
  EXPECT_EQ(values, Keys(2, 9));
}

}  // namespace
}  // namespace keylink::test
