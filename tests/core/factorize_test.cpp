#include <map>
#include <random>

#include <keylink/device/rows.hpp>

#include "counting_allocator.hpp"
#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Factorize);

template <class Key>
void compare_with_map(const std::vector<Key>& pool, std::size_t count, const Options& options) {
  std::mt19937_64 random(count);
  std::map<Key, int> seen;
  std::vector<Key> keys;
  std::vector<Key> distinct;
  std::vector<int> expected;
  for (std::size_t i = 0; i < count; ++i) {
    keys.push_back(pool[random() % pool.size()]);
    const auto [entry, is_new] = seen.emplace(keys.back(), int(seen.size()));
    if (is_new) distinct.push_back(keys.back());
    expected.push_back(entry->second);
  }
  std::vector<int> codes(count);
  const auto index = factorize(keys, codes, options);
  EXPECT_TRUE(codes == expected);
  EXPECT_TRUE(all_keys<Key>(index) == distinct);
  EXPECT_TRUE(index.find(keys) == Positions(expected.begin(), expected.end()));

  for (const Ordering ordering : {Ordering::first_appearance, Ordering::ascending}) {
    if (ordering == Ordering::ascending) {
      std::sort(distinct.begin(), distinct.end());
      int rank = 0;
      for (auto& entry : seen) entry.second = rank++;
      for (std::size_t i = 0; i < count; ++i) expected[i] = seen[keys[i]];
    }
    Positions tallies(distinct.size());
    for (const int code : expected) ++tallies[code];
    std::vector<Key> found(distinct.size());
    Positions counts(distinct.size());
    EXPECT_EQ(unique(keys, ordering, found, codes, counts, options), distinct.size());
    EXPECT_TRUE(found == distinct);
    EXPECT_TRUE(codes == expected);
    EXPECT_TRUE(counts == tallies);
  }
}

TEST_P(Factorize, NumbersKeysInOrderOfFirstAppearance) {
  compare_with_map(Keys{1}, 0, options());
  compare_with_map(Keys{~0ULL}, 100'000, options());
  compare_with_map(shuffled<std::int8_t>(200), 1000, options());
  for (const std::size_t run : {31, 64, 200, 700})
    compare_with_map(shuffled(40), 40 * run, options());
  compare_with_map(shuffled(50'000), 500'000, frugal());
  compare_with_map(shuffled<Wide>(3000), 10'000, options());
  compare_with_map<std::array<short, 3>>({{1, 2, 3}, {1, 2, 4}, {0, -1, 0}}, 100, options());
  compare_with_map<std::array<int, 3>>({{1, 2, 3}, {-1, 2, 4}, {1, -2, 9}}, 100, options());
  compare_with_map<__int128_t>({-1, 1, __int128_t{1} << 63, -(__int128_t{1} << 64)}, 99, options());
}

TEST_P(Factorize, ServesEveryMixOfKeysInAnyScratch) {
  compare_with_map(shuffled<std::int64_t>(3), 1'100'000, options());
  compare_with_map(shuffled<std::int32_t>(300'000), 400'000, options());
  // These take two partitions.
  compare_with_map(shuffled<std::int64_t>(1'000'000), 1'200'000, frugal());
}

TEST_P(Factorize, TakesTheKeyThatLooksLikeAnEmptySlot) {
  // The inverse of `mix` at all ones, under the first seed.
  const std::uint64_t key = 0xcf9a04affa6badc0ULL ^ device::mix(1);
  ASSERT_EQ(device::mix(key ^ device::mix(1)), ~0ULL);
  compare_with_map(Keys{key, 1, 2}, 100, frugal());
}

TEST_P(Factorize, TellsRowsWithOneHashApart) {
  using Row = std::array<std::uint64_t, 2>;
  const std::uint64_t seed = device::mix(1);
  const auto cancelling = [&](std::uint64_t first) {
    return Row{first, device::mix(seed ^ first) + seed};
  };
  const std::vector<Row> rows{cancelling(1), cancelling(2)};
  ASSERT_EQ((device::Row{rows.data(), 16, 0}.hash(seed)),
            (device::Row{&rows[1], 16, 0}.hash(seed)));
  compare_with_map(rows, 100, options());
}

TEST_P(Factorize, StaysWithinItsScratch) {
  const Keys keys = shuffled(3'000'000);
  const Array<std::int64_t> codes(keys.size(), device());
  CountingAllocator allocator;
  Options chosen = frugal();
  chosen.allocator = allocator.get();
  const auto index = factorize(put(keys), codes, chosen);
  EXPECT_LE(allocator.peak_scratch, chosen.scratch_bytes);
  EXPECT_TRUE(fetch(codes) == counting(keys.size()));
  EXPECT_TRUE(all_keys<std::uint64_t>(index) == keys);
}

TEST_P(Factorize, UniqueRefusesWhatItCannotDo) {
  Keys keys{4, 4, 9}, one(1);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"2 results", "room for 1"},
                    [&] { unique(keys, Ordering::ascending, one, nullptr, nullptr, options()); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"overlaps"},
                    [&] { unique(keys, Ordering::ascending, keys, nullptr, nullptr, options()); }));
  const std::vector<std::array<float, 2>> points(3);
  auto distinct = points;
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"float32[2]", "unsorted"},
                    [&] { unique(points, Ordering::ascending, distinct); }));
  EXPECT_EQ(unique(points, Ordering::first_appearance, distinct), 1);
}

TEST_P(Factorize, WritesCodesOnTheDevice) {
  const Array<std::int64_t> codes(4, device());
  EXPECT_EQ(factorize(put(Keys{9, 4, 9, 6}), codes).device(), device());
  EXPECT_EQ(fetch(codes), (Positions{0, 1, 0, 2}));
}

}  // namespace
}  // namespace keylink::test
