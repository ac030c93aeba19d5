// Calls for one key on the CPU take a way of their own, which must agree with the bulk calls.
#include "key_sets.hpp"
#include "on_device.hpp"
#include "slot_order.hpp"

namespace keylink::test {
namespace {

template <class Key>
void expect_each_key_found(const std::vector<Key>& keys, const Key& absent, Layout layout) {
  using Triple = std::array<std::int32_t, 3>;
  Options options;
  options.layout = layout;
  options.keep_keys = true;
  std::vector<std::int16_t> shorts;
  std::vector<Triple> triples;
  for (int i = 0; i < int(keys.size()); ++i) {
    shorts.push_back(std::int16_t(-i));
    triples.push_back({i, 7, -i});
  }
  const Index index(keys, options);
  const FrozenMap small(keys, shorts, options);
  const FrozenMap large(keys, triples, options);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_EQ(index.find(keys[i]), i);
    ASSERT_TRUE(index.key_at(std::int64_t(i)) == keys[i] && small.contains(keys[i]));
    ASSERT_EQ(small.get(keys[i], 1), shorts[i]);
    ASSERT_EQ(large.get(keys[i], {}), triples[i]);
  }
  EXPECT_EQ(index.find(absent), -1);
  EXPECT_FALSE(index.contains(absent));
  EXPECT_EQ(small.get(absent, 1), 1);
  EXPECT_EQ(large.get(absent, {1, 2, 3}), (Triple{1, 2, 3}));
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"position -1"}, [&] { index.key_at(-1); }));
}

TEST(SingleKey, IsFoundInEveryLayout) {
  for (const Layout layout : {Layout::hashed, Layout::sorted, Layout::trie}) {
    expect_each_key_found<std::int16_t>({-300, -2, 0, 9}, -1, layout);
    expect_each_key_found(combinations(12, 6), std::uint64_t{1}, layout);
    expect_each_key_found(combinations<Wide>(70, 2), Wide{1} << 69, layout);
  }
  expect_each_key_found<std::array<char, 19>>({{1}, {2, 3}}, {2}, Layout::hashed);
}

TEST(SingleKey, IsCountedAsInBulk) {
  const Positions keys{-5, 3, -5, 1LL << 62};
  const MultiMap multi(keys, keys);
  for (const auto& [key, expected] : {std::pair{-5, 2}, {4, 0}}) {
    Positions count{-1};
    multi.count(Positions{key}, count);
    EXPECT_EQ(count[0], expected);
  }
  DistinctCounter<> in_bulk;
  DistinctCounter<> singly;
  in_bulk.add(keys);
  for (const std::int64_t& key : keys) singly.add(host_span(&key, 1));
  EXPECT_EQ(singly.serialize(), in_bulk.serialize());
}

template <class Key>
void take_one_key_at_a_time(double growth) {
  const auto keys = in_slot_order<Key>(40'000);
  HashMap<Key, std::int32_t> map(growth == 0 ? keys.size() : 0);
  map.set_growth(growth);
  for (std::size_t i = 0; i < 2 * keys.size(); ++i) {
    const auto key = host_span(&keys[i % keys.size()], 1);
    std::uint8_t outcome = 9;
    std::int32_t sum = 0;
    map.add(key, repeated(-3, 1),
            Batch().outcomes(host_span(&outcome, 1)).results(host_span(&sum, 1)));
    ASSERT_EQ(Status(outcome), i < keys.size() ? Status::inserted : Status::present);
    ASSERT_EQ(sum, i < keys.size() ? -3 : -6);
  }
  EXPECT_GE(map.capacity(), keys.size());
  EXPECT_EQ(map.size(), keys.size());
  for (const Key& key : keys) {
    ASSERT_EQ(map.get(key, 1), -6);
    map.erase(host_span(&key, 1));
    ASSERT_FALSE(map.contains(key));
  }
  EXPECT_LE(map.statistics().erased, map.capacity() / 3);
}

TEST(SingleKey, GrowsAndPurgesATableAsBulkCallsDo) {
  for (const double growth : {0, 2}) {
    take_one_key_at_a_time<std::int32_t>(growth);
    take_one_key_at_a_time<std::int64_t>(growth);
    take_one_key_at_a_time<Wide>(growth);
  }
  HashMap<std::int16_t, std::int32_t> map;
  map.insert(std::vector<std::int16_t>{-2}, std::vector{5});
  EXPECT_EQ(map.get(std::vector<std::int64_t>{-2, 65534}, 0), (std::vector{5, 0}));
}

}  // namespace
}  // namespace keylink::test
