#include <keylink/device/hashed.hpp>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Hashed);

device::Hashed format_of(const Table& table) {
  return device::read_view<device::Hashed>(table.raw_view());
}

TEST_P(Hashed, NamesADuplicateAndItsPositions) {
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 7 ", "positions 0 and 2"}, [&] {
    Index(put(Keys{7, 3, 7}));
  }));
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key -7 ", "positions 0 and 2"}, [&] {
    FrozenMap(std::vector<int>{-7, 3, -7}, std::vector<double>(3), options());
  }));
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 3 ", "positions 1 and 2"}, [&] {
    Index(put(Keys{1, 3, 3, 4}));
  }));
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 18446744073709551616 ", "positions 0 and 2"}, [&] {
    Index(std::vector<Wide>{Wide{1} << 64, 3, Wide{1} << 64}, options());
  }));
}

TEST_P(Hashed, RefusesMassesOfDuplicates) {
  for (const Options& chosen : {options(), frugal()}) {
    Keys padded = shuffled(1000);
    padded.resize(1'001'000, 0);
    EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 0 ", "positions 1000 and 1001"},
                      [&] { Index(padded, chosen); }));
    Keys twice = shuffled(400'000);
    twice.resize(800'000);
    std::copy_n(twice.begin(), 400'000, twice.begin() + 400'000);
    EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"positions"}, [&] { Index(twice, chosen); }));
  }
}

TEST_P(Hashed, PassesLeaveNoTraceInTheBlock) {
  const auto keys = shuffled<std::uint32_t>(2'000'000);
  const Index index(put(keys));
  EXPECT_TRUE(Index(keys, frugal()).serialize() == index.serialize());
  EXPECT_TRUE(Index(put(keys), frugal()).serialize() == index.serialize());
  Options to_cpu = frugal();
  to_cpu.device = Device::cpu();
  EXPECT_TRUE(Index(put(keys), to_cpu).serialize() == index.serialize());
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));
}

TEST_P(Hashed, RecordsOfEverySizeWaitInTheBlock) {
  // The counts give passes of equal and of unequal lengths.
  for (const std::size_t count : {700'001, 1'450'000, 4'300'000}) {
    const Keys keys = shuffled(count);
    EXPECT_TRUE(Index(keys, frugal()).serialize() == Index(put(keys)).serialize());
    EXPECT_TRUE(FrozenMap(keys, keys, frugal()).serialize() ==
                FrozenMap(put(keys), put(keys)).serialize());
    // These records are larger than their share of the table, so they take several sweeps.
    Options trusting = frugal();
    trusting.assume_present = true;
    const Index small(keys, trusting);
    trusting.scratch_bytes = 0;
    EXPECT_TRUE(small.serialize() == Index(keys, trusting).serialize());
  }
}

TEST_P(Hashed, ReseedsForKeysShardedByItsOwnHash) {
  const std::uint64_t usual = format_of(Index(shuffled(100), options())).seed;
  Keys shard;
  for (std::uint64_t key = 400'000; key > 0; --key) {
    if (device::hash64(key, usual) >> 61 == 5) shard.push_back(key);
  }
  Options unpacked = options(Layout::hashed);
  unpacked.format = 1;
  const Index index(shard, unpacked);
  EXPECT_NE(format_of(index).seed, usual);
  EXPECT_LT(index.info().reads_per_lookup, 1.05);
  EXPECT_TRUE(index.find(shard) == counting(shard.size()));
}

TEST_P(Hashed, MissesAreExactAroundEveryPowerOfTwo) {
  for (std::size_t power = 2; power <= 1 << 16; power *= 2) {
    for (const std::size_t count : {power - 1, power, power + 1}) {
      const auto keys = shuffled<std::uint32_t>(count);
      const Index index(keys, options(Layout::hashed));
      ASSERT_TRUE(index.find(keys) == counting(count));
      ASSERT_TRUE(index.find(shuffled<std::uint32_t>(50'000, count)) == Positions(50'000, -1));
    }
  }
}

TEST_P(Hashed, AssumePresentIsSmallerAndRefusesContains) {
  Options trusting = options();
  trusting.assume_present = true;
  const Keys keys = shuffled(300'000);
  const Index index(keys, trusting);
  EXPECT_TRUE(index.assume_present());
  EXPECT_LT(2 * index.nbytes(), Index(keys, options()).nbytes());
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  for (const std::int64_t position : index.find(shuffled(100'000, keys.size()))) {
    ASSERT_TRUE(position >= -1 && position < index.size());
  }
  EXPECT_TRUE(
      fails(KEYLINK_INVALID_ARGUMENT, {"assume_present"}, [&] { return index.contains(1); }));

  const auto wide = shuffled<Wide>(50'000);
  const FrozenMap map(wide, shuffled<std::uint32_t>(wide.size()), trusting);
  EXPECT_LT(map.nbytes(), sizeof(Wide) * wide.size());
  EXPECT_TRUE(map.get(wide, 0) == shuffled<std::uint32_t>(wide.size()));
}

}  // namespace
}  // namespace keylink::test
