#include <cmath>

#include "counting_allocator.hpp"
#include "tagged.hpp"

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Mutable);

using Bytes = std::vector<std::uint8_t>;
using Map = HashMap<std::uint64_t, std::uint64_t>;

TEST_P(Mutable, AFullMapSaysSoAndLosesNothing) {
  for (const std::int64_t capacity : {0, 100}) {
    Map map(capacity, options());
    map.set_growth(0);
    EXPECT_FALSE(map.contains(5));
    const Keys keys = shuffled(1000);
    std::vector<Status> outcomes(keys.size());
    map.insert(put(keys), keys, Batch().outcomes(outcomes));
    EXPECT_TRUE(map.was_full());
    EXPECT_GT(map.size(), capacity);
    const Keys found = map.get(keys, 0);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      ASSERT_EQ(found[i], outcomes[i] == Status::inserted ? keys[i] : 0);
      ASSERT_NE(outcomes[i], Status::present);
    }
    map.reserve(1000);
    EXPECT_FALSE(map.was_full());
    map.insert(keys, keys);
    EXPECT_EQ(map.get(keys, 0), keys);
  }
}

TEST_P(Mutable, AFullSetSaysSoAndLosesNothing) {
  for (const std::int64_t capacity : {0, 100}) {
    HashSet<std::uint32_t> set(capacity, options());
    set.set_growth(0);
    const auto keys = shuffled<std::uint32_t>(1000);
    std::vector<Status> outcomes(keys.size());
    set.insert(keys, Batch().outcomes(outcomes));
    EXPECT_TRUE(set.was_full());
    EXPECT_GT(set.size(), capacity);
    Bytes found(keys.size());
    set.contains(keys, found);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      ASSERT_EQ(outcomes[i], found[i] != 0 ? Status::inserted : Status::full);
    }
  }
}

TEST_P(Mutable, OfManyThreadsWithOneKeyExactlyOneInsertsIt) {
  const Keys same(100'000, 7);
  std::vector<Status> outcomes(same.size());
  const auto inserts = [&] {
    return std::count(outcomes.begin(), outcomes.end(), Status::inserted);
  };
  HashSet<std::uint64_t> set(1, options());
  set.set_growth(0);
  set.insert(same, Batch().outcomes(outcomes));
  EXPECT_EQ(inserts(), 1);
  for (const Op op : {Op::insert, Op::assign, Op::add, Op::min, Op::max, Op::number}) {
    Map map(1, options());
    map.set_growth(0);
    map.update(same, same, op, Batch().outcomes(outcomes));
    EXPECT_EQ(inserts(), 1);
  }
}

TEST_P(Mutable, ALargeBatchCombinesItsHotKeys) {
  // Half of the keys are 7, and the others are seldom alike. The mask leaves out a third of each.
  Keys keys((1 << 21) + 999);
  std::vector<std::uint8_t> mask(keys.size());
  Keys sums(50'000);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = device::mix(i) % 2 == 0 ? 7 : i % sums.size();
    mask[i] = std::uint8_t(i % 3);
    sums[keys[i]] += mask[i] != 0 ? i : 0;
  }
  const Positions all = counting(keys.size());
  const Keys values(all.begin(), all.end());
  for (const bool grows : {false, true}) {
    Map map(grows ? 0 : std::int64_t(sums.size()), options());
    map.set_growth(grows ? 2 : 0);
    std::vector<Status> outcomes(keys.size(), Status::unfit);
    map.add(keys, values, Batch().where(mask).outcomes(outcomes));
    EXPECT_TRUE(map.get(counting(sums.size()), 0) == sums);
    EXPECT_EQ(std::count(outcomes.begin(), outcomes.end(), Status::inserted), map.size());
    EXPECT_EQ(std::count(outcomes.begin(), outcomes.end(), Status::unfit),
              std::count(mask.begin(), mask.end(), 0));
    // The table now has every key, so that a growing one takes the batch in long slices too.
    map.max(keys, repeated(~std::uint64_t{0}, keys.size()));
    EXPECT_EQ(map.get(7, 0), ~std::uint64_t{0});
  }
}

TEST_P(Mutable, GrowsByItsFactorUpToItsLimit) {
  HashSet<std::uint64_t> set(100, options());
  const HashSet<std::uint64_t> alias = set;
  set.set_growth(3, 500);
  set.insert(shuffled(101));
  EXPECT_EQ(alias.capacity(), 300);
  EXPECT_TRUE(fails(KEYLINK_FULL, {"limit of 500"}, [&] { set.insert(shuffled(5000)); }));
  EXPECT_EQ(alias.capacity(), 500);
  Bytes found(101);
  set.contains(shuffled(101), found);
  EXPECT_EQ(found, Bytes(101, 1));
}

TEST_P(Mutable, GrowsForKeysNotForRepeats) {
  Keys keys(300'000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = i < 200'000 ? i % 10 : i;
  Map counts(0, options());
  const std::uint64_t one = 1;
  counts.add(host_span(keys.data(), 200'000), repeated(one, 200'000));
  EXPECT_LT(counts.capacity(), 40);
  counts.add(put(keys), repeated(one, keys.size()));
  EXPECT_EQ(counts.size(), 100'010);
  EXPECT_EQ(counts.get(Keys{3, 200'000, 299'999}, 0), (Keys{40'000, 1, 1}));
}

TEST_P(Mutable, WithGrowthOffBulkCallsDoNotAllocate) {
  CountingAllocator books;
  Options counted = options();
  counted.allocator = books.get();
  Map map(1000, counted);
  map.set_growth(0);
  const auto keys = put(shuffled(1000));
  const Array<std::int64_t> out(1000, device());
  const Array<std::int64_t> count(1, device());
  map.add(keys, keys);
  map.compact(keys, out, count);
  map.erase(keys);
  map.clear();
  EXPECT_EQ(books.calls, 1);
  EXPECT_EQ(fetch(count), Positions{1000});
}

TEST_P(Mutable, HandsOutConsecutiveIdsAcrossGrowth) {
  Keys keys = shuffled(5000);
  keys.resize(10'000, keys[7]);
  HashMap<std::uint64_t, std::int32_t> ids(0, options());
  std::vector<std::int32_t> given(keys.size());
  ids.number(keys, Batch().results(given));
  EXPECT_EQ(given, ids.get(keys, -1));
  EXPECT_EQ(sorted(Positions(given.begin(), given.end())), counting(5000));
  ids.clear();
  ids.number(Keys{42});
  EXPECT_EQ(ids.get(42, -1), 0);
  EXPECT_EQ(ids.size(), 1);
}

TEST_P(Mutable, EncodesInOrderOfFirstAppearanceUpToALimit) {
  HashMap<std::int64_t, int> vocabulary(0, options());
  std::vector<int> numbers(6);
  vocabulary.encode(Positions{9, -4, 9, 7, -4, 1}, numbers, 3);
  EXPECT_EQ(numbers, (std::vector{0, 1, 0, 2, 1, -1}));
  EXPECT_EQ(vocabulary.size(), 3);
  vocabulary.set_next_number(10);
  vocabulary.number(Positions{5});
  vocabulary.encode(Positions{1, 7, 5, 2, 1, 0}, numbers);
  EXPECT_EQ(numbers, (std::vector{11, 2, 10, 12, 11, 13}));
  EXPECT_EQ(vocabulary.next_number(), 14);

  vocabulary.set_next_number(INT32_MAX - 1);
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"int32", "2147483647"}, [&] {
    vocabulary.encode(Positions{20, 21, 1, 1, 1, 1}, numbers);
  }));
  EXPECT_EQ(vocabulary.size(), 7);
}

TEST_P(Mutable, FindsInPlaceAndCompacts) {
  Map map(4, options());
  map.insert(Keys{1, 3, 5}, Keys{10, 0, ~0ULL});
  Keys values(4, 7);
  map.find(Keys{5, 2, 3, 1}, values, Batch().where(Bytes{1, 1, 1, 0}));
  EXPECT_EQ(values, (Keys{~0ULL, 7, 0, 7}));

  const Keys queries{0, 1, 2, 3, 4, 5};
  Positions count(1);
  for (const std::size_t room : {2, 4}) {
    Positions positions(room, -1);
    Keys hits(room);
    map.compact(queries, positions, count, Batch().results(hits));
    EXPECT_EQ(count[0], 3);
    EXPECT_EQ(std::count(positions.begin(), positions.end(), -1), room == 4 ? 1 : 0);
    EXPECT_NE(positions[0], positions[1]);
    EXPECT_EQ(hits[1], map.get(queries[positions[1]], 7));
  }
}

TEST_P(Mutable, MergesByEachRuleFromEitherDevice) {
  const std::pair<Op, double> rules[] = {
      {Op::insert, 5}, {Op::assign, -2}, {Op::add, 3}, {Op::min, -2}, {Op::max, 5}};
  for (const auto& [rule, expected] : rules) {
    HashMap<int, double> there(0, options());
    HashMap<int, double> here;
    there.insert(std::vector{1, -1}, std::vector{5.0, 1.5});
    here.insert(std::vector{1, 2}, std::vector{-2.0, 2.5});
    there.merge(here, rule);
    EXPECT_EQ(there.get(std::vector{1, -1, 2}, 0), (std::vector{expected, 1.5, 2.5}));
    here.merge(there, Op::assign);
    EXPECT_EQ(here.freeze().serialize(), there.freeze().serialize());
  }
  HashSet<int> small(0, options());
  HashSet<int> large;
  small.set_growth(0);
  large.insert(shuffled<int>(500));
  EXPECT_TRUE(fails(KEYLINK_FULL, {"not merged"}, [&] { small.merge(large); }));
}

TEST_P(Mutable, NanLosesToAnyNumber) {
  HashMap<int, float> map(4, options());
  map.min(std::vector{1, 2, 3}, std::vector{NAN, 4.0F, NAN});
  map.min(std::vector{1, 2}, std::vector{3.0F, NAN});
  EXPECT_EQ(map.get(std::vector{1, 2}, 0), (std::vector{3.0F, 4.0F}));
  EXPECT_TRUE(std::isnan(map.get(3, 0)));
}

TEST_P(Mutable, RehashDropsErasedSlotsAndMayKeepViews) {
  HashSet<std::uint64_t> set(1000, options());
  set.insert(shuffled(900));
  set.erase(shuffled(100));
  EXPECT_EQ(set.statistics().erased, 100);
  const void* block = set.block();
  set.rehash();
  EXPECT_EQ(set.statistics().erased, 0);
  EXPECT_EQ(set.block(), block);
  set.rehash(0);
  EXPECT_EQ(set.capacity(), 800);
  EXPECT_EQ(all_keys<std::uint64_t>(set.freeze()), sorted(shuffled(800, 100)));
}

TEST_P(Mutable, RefusesBadInputAndChangesNothing) {
  HashMap<std::uint32_t, std::uint64_t> map(4, options());
  map.insert(Positions{5}, Keys{1});
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"key -1 at position 1", "uint32"}, [&] {
    map.insert(Positions{6, -1}, Keys{1, 2});
  }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"2 keys", "1 values"}, [&] {
    map.insert(Keys{6, 7}, Keys{1});
  }));
  EXPECT_TRUE(
      fails(KEYLINK_TYPE_ERROR, {"float64"}, [&] { map.insert(std::vector{6.0}, Keys{1}); }));
  EXPECT_TRUE(
      fails(KEYLINK_TYPE_ERROR, {"int64", "uint64"}, [&] { map.insert(Keys{6}, Positions{1}); }));
  std::vector<std::uint32_t> none;
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"room for 0"}, [&] { map.keys(none); }));
  EXPECT_EQ(map.size(), 1);

  HashMap<int, std::array<short, 2>> pairs(4, options());
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"need numbers"},
                    [&] { pairs.add(std::vector{1}, std::vector<std::array<short, 2>>(1)); }));
}

#ifdef KEYLINK_SEES_PADDING
TEST_P(Mutable, PaddingNeverDecidesEquality) {
  HashSet<Tagged> set(0, options());
  set.insert(tagged({1, 2}, 0x11));
  set.insert(tagged({2, 3}, 0xee));
  EXPECT_EQ(set.size(), 3);
  EXPECT_EQ(set.freeze().find(tagged({3}, 0x55)), Positions{2});
  DistinctCounter<Tagged> counter(14, options());
  counter.add(tagged({1, 2}, 0x11));
  counter.add(tagged({2, 3}, 0xee));
  EXPECT_NEAR(counter.estimate(), 3, 0.1);
}
#endif

TEST_P(Mutable, ComplexValuesAddUp) {
  using Complex = std::complex<float>;
  HashMap<int, Complex> map(8, options());
  map.add(std::vector<int>(100, 7), std::vector<Complex>(100, {1, -2}));
  const auto on_cpu = map.to(Device::cpu());
  EXPECT_EQ(on_cpu.view().add(7, {0.5, 1}).value, Complex(100.5, -199));
  EXPECT_EQ(on_cpu.get(7, {}), Complex(100.5, -199));
  HashMap<int, double> real(8, options());
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"complex64", "float64"}, [&] {
    real.update(std::vector<int>{1}, std::vector<double>{1}, Op::add_complex);
  }));
}

}  // namespace
}  // namespace keylink::test
