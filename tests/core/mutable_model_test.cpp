// Seeded sequences of bulk operations, against std::unordered_map.
#include <random>
#include <unordered_map>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(MutableModel);

struct HashBytes {
  template <class Key>
  std::size_t operator()(const Key& key) const {
    return device::Row{&key, sizeof key, 0}.hash(1);
  }
};

/// Distinct keys, among them those that equal the table's markers, and 0.
template <class Key>
std::vector<Key> key_pool(std::size_t count) {
  std::vector<Key> pool(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Wide bits = i < 5 ? -Wide{i} : shuffled<Wide>(1, i)[0] >> 16 << 16 | i;
    std::memcpy(&pool[i], &bits, sizeof(Key));
  }
  return pool;
}

template <class Value>
Value combine(Op op, Value held, Value given) {
  if (op == Op::add) return held + given;
  if (op == Op::min || op == Op::max)
    return op == Op::min ? std::min(held, given) : std::max(held, given);
  return op == Op::assign ? given : held;
}

template <class Key, class Value>
void compare_with_map(const Options& options, bool grows) {
  SCOPED_TRACE(testing::Message() << sizeof(Key) << " to " << sizeof(Value) << " bytes, grows "
                                  << grows);
  std::mt19937_64 random(100 * sizeof(Key) + sizeof(Value));
  const auto pool = key_pool<Key>(3000);
  std::unordered_map<Key, Value, HashBytes> model;
  HashMap<Key, Value> map(grows ? 0 : pool.size(), options);
  if (!grows) map.set_growth(0);
  for (int step = 0; step < 60; ++step) {
    const auto op = Op(random() % 6);  // the sixth stands for erasing
    const std::size_t count = random() % 2000;
    std::vector<Key> keys(count);
    std::vector<Value> values(count);
    std::vector<std::uint8_t> mask(count);
    const std::size_t size_before = model.size();
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t pick = random() % (random() % 4 == 0 ? 8 : pool.size());
      keys[i] = pool[pick];
      // Where the order within a batch decides, equal keys bring equal values.
      values[i] = Value(std::int64_t(op >= Op::add ? random() % 100 : pick + step) - 50);
      mask[i] = random() % 5 != 0;
      if (mask[i] == 0) continue;
      if (op == Op::number) {
        model.erase(keys[i]);
      } else if (const auto [entry, is_new] = model.emplace(keys[i], values[i]); !is_new) {
        entry->second = combine(op, entry->second, values[i]);
      }
    }
    std::vector<std::uint8_t> outcomes(count, 9);
    if (op == Op::number) {
      map.erase(keys, Batch().where(mask).outcomes(outcomes));
      ASSERT_EQ(std::count(outcomes.begin(), outcomes.end(), 1), size_before - model.size());
    } else {
      map.update(keys, values, op, Batch().where(mask).outcomes(outcomes));
      ASSERT_EQ(std::count(outcomes.begin(), outcomes.end(), 0), model.size() - size_before);
    }
    ASSERT_EQ(std::count(outcomes.begin(), outcomes.end(), 9),
              std::count(mask.begin(), mask.end(), 0));
    ASSERT_EQ(map.size(), model.size());
    std::vector<Value> expected(pool.size(), 7777);
    for (std::size_t i = 0; i < pool.size(); ++i) {
      if (model.count(pool[i]) != 0) expected[i] = model[pool[i]];
    }
    ASSERT_TRUE(map.get(pool, 7777) == expected) << "step " << step;
  }
  std::vector<Key> keys(model.size());
  std::vector<Value> values(model.size());
  ASSERT_EQ(map.items(keys, values), model.size());
  for (std::size_t i = 0; i < keys.size(); ++i) ASSERT_EQ(model.at(keys[i]), values[i]);
  EXPECT_TRUE(map.freeze().get(pool, 7777) == map.get(pool, 7777));
  EXPECT_GE(map.capacity(), map.size());
}

TEST_P(MutableModel, MapsOfEverySlotForm) {
  for (const bool grows : {true, false}) {
    compare_with_map<std::int32_t, std::int32_t>(options(), grows);
    compare_with_map<std::uint16_t, double>(options(), grows);
    compare_with_map<std::int64_t, float>(options(), grows);
    compare_with_map<std::uint64_t, std::uint64_t>(options(), grows);
    compare_with_map<Wide, std::int64_t>(options(), grows);
    compare_with_map<std::array<int, 3>, std::uint32_t>(options(), grows);
  }
}

/// Keeps a set at its capacity while all its keys are replaced, many times over.
template <class Key>
void churn(const Options& options, bool grows) {
  constexpr std::size_t kCapacity = 4000;
  constexpr std::size_t kBatch = 400;
  HashSet<Key> set(kCapacity, options);
  if (!grows) set.set_growth(0);
  const void* block = set.block();
  set.insert(shuffled<Key>(kCapacity));
  std::size_t oldest = 0;
  for (; oldest < 30 * kCapacity; oldest += kBatch) {
    set.erase(shuffled<Key>(kBatch, oldest));
    set.insert(shuffled<Key>(2 * kBatch, oldest + kCapacity - kBatch));
  }
  const keylink_statistics statistics = set.statistics();
  EXPECT_EQ(statistics.keys, kCapacity);
  EXPECT_LT(statistics.erased, statistics.slots / 4);
  EXPECT_LT(statistics.mean_probe, 2);
  EXPECT_GE(statistics.longest_probe, 2);
  EXPECT_FALSE(set.was_full());
  EXPECT_EQ(set.block(), block);
  EXPECT_TRUE(all_keys<Key>(set.freeze()) == sorted(shuffled<Key>(kCapacity, oldest)));
}

TEST_P(MutableModel, ErasingAndInsertingForEverDoesNotDegrade) {
  for (const bool grows : {true, false}) {
    churn<std::int32_t>(options(), grows);
    churn<std::uint64_t>(options(), grows);
    churn<__int128_t>(options(), grows);
  }
}

}  // namespace
}  // namespace keylink::test
