#include <functional>
#include <memory_resource>

#include "counting_allocator.hpp"
#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Memory);

using Job = std::function<Table(const Options&)>;

template <class Key>
Table from_chunks(const std::vector<Key>& keys, const Options& options) {
  IndexBuilder<Key> builder(options);
  builder.add(keys);
  return builder.finish();
}

/// The builds that `scratch_bytes` bounds, over keys that need more than that.
std::vector<Job> builds() {
  const Keys random = shuffled(1'500'000);
  const Keys ascending = sorted(random);
  const Keys structured = combinations(23, 11);
  const auto wide = shuffled<Wide>(750'000);
  return {[=](const Options& options) { return Index(random, options); },
          [=](const Options& options) { return FrozenMap(random, random, options); },
          [=](const Options& options) { return Index(wide, options); },
          [=](const Options& options) { return Index(ascending, options); },
          [=](const Options& options) { return Index(structured, options); },
          [=](const Options& options) { return from_chunks(ascending, options); },
          [=](const Options& options) { return from_chunks(sorted(wide), options); },
          [=](const Options& options) { return from_chunks(structured, options); }};
}

TEST_P(Memory, ScratchStaysWithinItsLimitAndIsReturned) {
  for (const Job& build : builds()) {
    CountingAllocator books;
    Options counted = frugal();
    counted.allocator = books.get();
    {
      const Table table = build(counted);
      EXPECT_EQ(books.live[KEYLINK_FOR_BLOCK], table.nbytes());
      EXPECT_EQ(books.live[KEYLINK_FOR_SCRATCH], 0U);
      EXPECT_LE(books.peak_scratch, counted.scratch_bytes);
    }
    EXPECT_TRUE(books.balanced());
  }
}

TEST_P(Memory, ABuildTakesLessScratchWhenLessIsAvailable) {
  for (const Job& build : builds()) {
    const Table expected = build(options());
    CountingAllocator books;
    books.available = expected.nbytes() + 2 * frugal().scratch_bytes;
    Options counted = options();
    counted.allocator = books.get();
    EXPECT_TRUE(build(counted).serialize() == expected.serialize());
    EXPECT_TRUE(books.balanced());
  }
}

// An array of 1 MiB or more is not zeroed before it is stored, but its padding must be.
TEST_P(Memory, ALargeArrayKeepsNothingOfWhatItsMemoryHeld) {
  constexpr std::size_t kCount = 300'001;
  const Positions ascending = counting(kCount);
  const auto words = shuffled<std::uint32_t>(kCount);
  const std::vector<std::array<std::uint8_t, 3>> padded(kCount, {1, 2, 3});
  const auto wide = shuffled<Wide>(70'001);
  const std::vector<Job> jobs{
      [&](const Options& options) { return FrozenMap(ascending, words, options); },
      [&](const Options& options) { return FrozenMap(ascending, padded, options); },
      [&](const Options& options) { return FrozenMap(wide, wide, options); },
      [&](const Options& options) { return MultiMap(Keys(kCount, 7), words, options); }};
  for (const Job& build : jobs) {
    CountingAllocator junk;
    Options dirty = options();
    dirty.allocator = junk.get();
    EXPECT_TRUE(build(dirty).serialize() == build(options()).serialize());
  }
}

TEST_P(Memory, ABuildFromChunksTakesScratchInProportionToItsKeys) {
  for (const std::size_t count : {1000, 262'144, 1'000'000}) {
    CountingAllocator books;
    Options counted = options();
    counted.allocator = books.get();
    EXPECT_EQ(from_chunks(counting(count), counted).size(), count);
    EXPECT_LE(books.peak_scratch, 64 * count + (4 << 20));
  }
}

// A mutable table cannot be made larger than every machine, so the allocator's tests cover it.
TEST_P(Memory, ATableLargerThanMemoryIsAnErrorAndTheNextCallWorks) {
  // One repeated row stands for 60 TB of them.
  using Row = std::array<std::uint8_t, 60'000>;
  const auto row = put(std::vector<Row>(1));
  const Span rows(row.data(), 1'000'000'000, device(), 0);
  const auto runs_out = [](const char* need, const auto& call) {
    return fails(KEYLINK_OUT_OF_MEMORY, {need, "are free"}, call);
  };
  EXPECT_TRUE(runs_out("the table needs 600", [&] { Index{rows}; }));
  EXPECT_TRUE(runs_out("the table needs 600", [&] { FrozenMap(rows, repeated(1, rows.size())); }));
  EXPECT_TRUE(runs_out("scratch needs 600", [&] { MultiMap(rows, rows); }));
  // The codes are never reached.
  const Span codes(reinterpret_cast<int*>(row.data()), rows.size(), device());
  EXPECT_TRUE(runs_out("scratch needs 600", [&] { factorize(rows, codes); }));
  EXPECT_EQ(Index(put(Keys{4, 1, 2})).find(2), 2);
}

TEST_P(Memory, AnArrayNeedsADeviceAndASizeThatDoesNotWrapRound) {
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"device of the memory"}, [] { Array<int>(1, {}); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"2305843009213693953 items"},
                    [&] { Array<double>((1ULL << 61) + 1, device()); }));
}

TEST_P(Memory, ADisownedBlockIsLeftToItsAllocator) {
  CountingAllocator books;
  Options counted = options();
  counted.allocator = books.get();
  keylink_info info{};
  {
    const Index index(Keys{4, 1, 2}, counted);
    check(keylink_disown(index.handle()));
    const int calls = books.calls;
    EXPECT_EQ(index.find(2), 2);
    EXPECT_EQ(books.calls, calls);
    info = index.info();
  }
  EXPECT_EQ(Index<std::uint64_t>::borrow(info.block, info.bytes, options()).find(1), 1);
  counted.allocator.deallocate(&books, const_cast<void*>(info.block), info.bytes, KEYLINK_FOR_BLOCK,
                               device(), nullptr);
  EXPECT_TRUE(books.balanced());
}

TEST_P(Memory, ATableGrowsInTheAllocatorThatItIsGivenLater) {
  CountingAllocator first;
  CountingAllocator later;
  Options counted = options();
  counted.allocator = first.get();
  {
    HashSet<std::uint64_t> set(10, counted);
    const keylink_allocator next = later.get();
    check(keylink_set_allocator(set.handle(), &next));
    set.insert(shuffled(5000));
    EXPECT_TRUE(first.balanced());
    EXPECT_EQ(later.live[KEYLINK_FOR_BLOCK], set.nbytes());
    check(keylink_set_allocator(set.handle(), nullptr));
    set.reserve(100'000);
    EXPECT_TRUE(later.balanced());
    EXPECT_EQ(set.size(), 5000);
  }
  EXPECT_EQ(first.calls, 1);
}

TEST(MemoryResource, OfTheStandardLibraryServes) {
  std::vector<std::byte> arena(1 << 20);
  std::pmr::monotonic_buffer_resource resource(arena.data(), arena.size(),
                                               std::pmr::null_memory_resource());
  Options options;
  options.allocator = resource;
  const Index index(Keys{4, 1, 2}, options);
  EXPECT_TRUE(index.block() >= arena.data() && index.block() < arena.data() + arena.size());
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_MEMORY, {"allocator refused"},
                    [&] { Index(shuffled(100'000), options); }));
}

}  // namespace
}  // namespace keylink::test
