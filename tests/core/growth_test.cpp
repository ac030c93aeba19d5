// Growth, in the orders of keys that are hardest on it.
#include <map>
#include <random>

#include "counting_allocator.hpp"
#include "key_sets.hpp"
#include "on_device.hpp"
#include "slot_order.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Growth);

template <class Table, class Key>
bool holds_exactly(const Table& table, const std::vector<Key>& keys) {
  std::vector<std::uint8_t> found(keys.size());
  table.contains(keys, found);
  return table.size() == std::int64_t(keys.size()) &&
         std::count(found.begin(), found.end(), 0) == 0;
}

template <class Key>
void insert_in_slot_order(const Options& options) {
  const auto keys = in_slot_order<Key>(300'000);
  for (const std::size_t batch : {keys.size(), std::size_t{1000}}) {
    for (const auto& order : {keys, reversed(keys)}) {
      HashSet<Key> set(0, options);
      for (std::size_t first = 0; first < order.size(); first += batch) {
        set.insert(host_span(order.data() + first, batch));
      }
      EXPECT_TRUE(holds_exactly(set, keys)) << sizeof(Key) << " bytes, batches of " << batch;
      EXPECT_LE(set.capacity(), 3 * keys.size());
    }
  }
}

TEST_P(Growth, TakesAnotherTablesSlotOrder) {
  insert_in_slot_order<std::int32_t>(options());
  insert_in_slot_order<std::uint64_t>(options());
  insert_in_slot_order<Wide>(options());
}

TEST_P(Growth, MergesALargeTableIntoASmallOne) {
  const Positions keys = counting(300'000);
  HashMap<std::int64_t, std::int64_t> large(0, options());
  HashMap<std::int64_t, std::int64_t> small(0, options());
  large.insert(keys, keys);
  small.set_growth(1.1, 300'000);
  small.insert(Positions{7}, Positions{-7});
  small.merge(large, Op::add);
  Positions expected = keys;
  expected[7] = 0;
  EXPECT_TRUE(small.get(keys, -1) == expected);
}

TEST_P(Growth, ATableThatMayNotGrowReportsEachCrowdedKeyThatItRefuses) {
  Keys keys = in_slot_order<std::uint64_t>(400'000);
  keys.resize(50'000);
  HashSet<std::uint64_t> set(keys.size(), options());
  set.set_growth(0);
  std::vector<Status> outcomes(keys.size());
  set.insert(keys, Batch().outcomes(outcomes));
  Keys held;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (outcomes[i] == Status::inserted) held.push_back(keys[i]);
  }
  EXPECT_GT(std::count(outcomes.begin(), outcomes.end(), Status::full), 0);
  EXPECT_TRUE(holds_exactly(set, held));

  // These keys fit only in the order in which they came, or in a larger table.
  set.erase(host_span(held.data() + 45'000, held.size() - 45'000));
  held.resize(45'000);
  const void* block = set.block();
  set.rehash();
  EXPECT_EQ(set.block(), block);
  EXPECT_EQ(set.statistics().erased, 0);
  EXPECT_TRUE(holds_exactly(set, held));
  set.rehash(0);
  EXPECT_TRUE(holds_exactly(set, held));
}

TEST_P(Growth, RehashesAFullTableInPlace) {
  for (const std::size_t erased : {0, 3}) {
    HashSet<std::uint64_t> set(20'000, options());
    set.set_growth(0);
    set.insert(shuffled(60'000));
    Keys held(set.size());
    set.keys(held);
    set.erase(host_span(held.data(), erased));
    held.erase(held.begin(), held.begin() + erased);
    const void* block = set.block();
    set.rehash();
    EXPECT_EQ(set.block(), block);
    EXPECT_FALSE(set.was_full());
    EXPECT_EQ(set.statistics().erased, 0);
    EXPECT_TRUE(holds_exactly(set, held));
  }
}

TEST_P(Growth, AppliesEachKeyOnceWhenNewOnesFollowManyRepeats) {
  Keys keys(600'000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = i < 400'000 || i % 2 == 0 ? i % 10 : i;
  std::map<std::uint64_t, std::int32_t> expected;
  for (const std::uint64_t key : keys) ++expected[key];
  HashMap<std::uint64_t, std::int32_t> counts(0, options());
  std::vector<Status> outcomes(keys.size());
  counts.add(keys, repeated(1, keys.size()), Batch().outcomes(outcomes));
  EXPECT_EQ(std::count(outcomes.begin(), outcomes.end(), Status::inserted), expected.size());
  EXPECT_EQ(std::count(outcomes.begin(), outcomes.end(), Status::full), 0);
  const auto held = counts.get(keys, 0);
  for (std::size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(held[i], expected[keys[i]]) << i;
}

// On the CPU a count of the slots takes scratch and a small batch takes none, so the allocator sees
// each count.
TEST(SmallBatches, DoNotCountATableAtItsCapacityEachTime) {
  constexpr std::size_t kCapacity = 80'000;
  constexpr std::size_t kBatch = 100;
  CountingAllocator books;
  Options counted;
  counted.allocator = books.get();
  HashSet<std::uint64_t> set(kCapacity, counted);
  set.insert(shuffled(kCapacity));
  books.calls = 0;
  for (std::size_t first = 0; first < kCapacity / 10; first += kBatch) {
    set.erase(shuffled(kBatch, first));
    set.insert(shuffled(kBatch, first + kCapacity));
  }
  EXPECT_LE(books.calls, 1);
  EXPECT_EQ(set.capacity(), kCapacity);
}

/// A map, and the dictionary that it must equal.
template <class Key>
struct Modelled {
  HashMap<Key, std::int64_t> map;
  std::map<Key, std::int64_t> model;

  std::pair<std::vector<Key>, Positions> items() const {
    std::pair all{std::vector<Key>(map.size()), Positions(map.size())};
    map.items(all.first, all.second);
    return all;
  }
  void add(const std::vector<Key>& keys, const Positions& values) {
    map.add(keys, values);
    for (std::size_t i = 0; i < keys.size(); ++i) model[keys[i]] += values[i];
  }
  bool agrees() const {
    std::vector<Key> keys;
    Positions values;
    for (const auto& [key, value] : model) {
      keys.push_back(key);
      values.push_back(value);
    }
    return map.size() == std::int64_t(model.size()) && map.get(keys, -1) == values;
  }
};

template <class Key>
void compare_with_dictionaries(const Options& options, std::uint64_t seed) {
  using Map = HashMap<Key, std::int64_t>;
  std::mt19937_64 random(seed);
  Modelled<Key> tables[] = {{Map(0, options), {}}, {Map(0, options), {}}};
  for (int step = 0; step < 48; ++step) {
    Modelled<Key>& to = tables[step % 2];
    const Modelled<Key>& from = tables[1 - step % 2];
    const auto action = step < 2 ? 0 : random() % 9;
    if (action == 0) {
      const std::size_t count = 20'000 + random() % 40'000;
      to.add(shuffled<Key>(count, random() % 60'000), counting(count));
    } else if (action <= 2) {
      // A stretch of the other's slots, half of the time into an empty table.
      if (action == 2) to = {Map(0, options), {}};
      auto [keys, values] = from.items();
      const std::size_t share = random() % 4 + 1;
      keys.resize(keys.size() / share);
      values.resize(keys.size());
      to.add(keys, values);
    } else if (action == 3) {
      to.map.merge(from.map, Op::max);
      for (const auto& [key, value] : from.model) to.model[key] = std::max(to.model[key], value);
    } else if (action == 4) {
      to = {Map(from.map.to(options.device, options)), from.model};
    } else if (action == 5) {
      auto keys = to.items().first;
      keys.resize(keys.size() * (random() % 10) / 10);
      to.map.erase(keys);
      for (const Key& key : keys) to.model.erase(key);
    } else if (action <= 7) {
      to.map.rehash(action == 6 ? -1 : 0);
    } else {
      const auto saved = to.map.serialize();
      to.map = Map(Table::deserialize(saved.data(), saved.size(), options));
    }
    ASSERT_TRUE(to.agrees()) << "seed " << seed << ", step " << step << ", action " << action;
  }
}

TEST_P(Growth, TablesThatFeedEachOtherMatchDictionaries) {
  compare_with_dictionaries<std::uint32_t>(options(), 1);
  compare_with_dictionaries<std::uint64_t>(options(), 2);
  compare_with_dictionaries<Wide>(options(), 3);
}

}  // namespace
}  // namespace keylink::test
