#include <array>
#include <cmath>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

using Owners = std::vector<std::int32_t>;

class Partition : public OnDevice {
 protected:
  template <class Key>
  static Owners owners_of(const std::vector<Key>& keys, std::int64_t parts) {
    Owners owners(keys.size());
    partition(put(keys), parts, owners);
    return owners;
  }

  template <class Key>
  static void check_grouping(const std::vector<Key>& keys, std::size_t parts) {
    const Owners owners = owners_of(keys, std::int64_t(parts));
    Positions order = counting(keys.size()), counts(parts), places(keys.size());
    std::stable_sort(order.begin(), order.end(),
                     [&](std::int64_t a, std::int64_t b) { return owners[a] < owners[b]; });
    std::vector<Key> grouped(keys.size());
    group_by_owner(put(keys), grouped, places, counts);
    for (std::size_t place = 0; place < keys.size(); ++place) {
      ASSERT_EQ(places[order[place]], std::int64_t(place));
      ASSERT_TRUE(grouped[place] == keys[order[place]]);
      ASSERT_EQ(owners[place], int(owner_of(keys[place], unsigned(parts))));
      --counts[owners[place]];
    }
    EXPECT_TRUE(counts == Positions(parts));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Partition, testing::Bool(), device_name);

// tests/python/test_partition.py derives these from the formula in the manual.
TEST_P(Partition, OwnersNeverChange) {
  using Rows = std::vector<std::array<std::int32_t, 3>>;
  EXPECT_EQ(owners_of(Keys{0, 1, 1ULL << 63, ~0ULL}, 65536), (Owners{11265, 37231, 43698, 34960}));
  EXPECT_EQ(owners_of(std::vector<std::int8_t>{0, 1, -1, -128}, 65536),
            (Owners{11265, 37231, 30899, 5345}));
  EXPECT_EQ(owners_of(std::vector<Wide>{1, Wide{1} << 64, ~Wide{0}}, 65536),
            (Owners{37231, 42332, 41127}));
  EXPECT_EQ(owners_of(Rows{{0, 0, 0}, {1, 2, 3}, {-1, -1, -1}}, 65536),
            (Owners{32657, 65097, 62276}));
}

TEST_P(Partition, GroupingKeepsTheOrderWithinEachPart) {
  for (const std::size_t parts : {1, 3, 32, 33, 1000}) {
    for (const std::size_t count : {0, 1, 33, 513, 300'007}) check_grouping(shuffled(count), parts);
  }
  check_grouping(shuffled<std::int64_t>(5000), 5);
  check_grouping(shuffled<std::int16_t>(5000), 5);
  check_grouping(shuffled<__int128_t>(5000), 5);
  check_grouping(Keys(5000, 7), 65536);
  std::vector<std::array<std::uint8_t, 7>> rows(999);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {std::uint8_t(i), std::uint8_t(i >> 8)};
  check_grouping(rows, 6);
}

TEST_P(Partition, APartsKeysLookRandomToTablesAndCounters) {
  const Positions keys = counting(800'000);
  Positions grouped(keys.size()), places(keys.size()), counts(8);
  group_by_owner(put(keys), grouped, places, counts);
  for (const std::int64_t count : counts) EXPECT_NEAR(count, 100'000, 1500);
  grouped.resize(counts[0]);
  Options unpacked = options(Layout::hashed);
  unpacked.format = 1;
  const auto seed = [&](const Positions& of) {
    return device::read_view<device::Hashed>(Index(of, unpacked).raw_view()).seed;
  };
  EXPECT_EQ(seed(grouped), seed(Positions{3, 1, 2}));
  DistinctCounter counter(14, options());
  counter.add(grouped);
  EXPECT_NEAR(counter.estimate(), counts[0], 4000);
}

TEST_P(Partition, BadArgumentsAreNamed) {
  Keys keys{1, 2};
  Positions two(2), three(3);
  std::vector<float> floats(2);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"0 parts"}, [&] { partition(keys, 0, two); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"owners"}, [&] { partition(keys, 2, three); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"floats"}, [&] { partition(floats, 2, two); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"grouped keys has int64"},
                    [&] { group_by_owner(keys, two, two, three); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"overlaps"},
                    [&] { group_by_owner(keys, keys, two, three); }));
}

}  // namespace
}  // namespace keylink::test
