#include <functional>
#include <memory_resource>
#include <thread>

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

/// One build of each kind, over about `count` keys.
std::vector<Job> builds(std::size_t count) {
  const Keys random = shuffled(count);
  const Keys ascending = sorted(random);
  const Keys structured = combinations(count < 10'000 ? 12 : 23, count < 10'000 ? 6 : 11);
  const auto wide = shuffled<Wide>(count / 2);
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
  for (const Job& build : builds(1'500'000)) {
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

TEST_P(Memory, AnAllocatorMayFailAtAnyCall) {
  std::vector<Job> jobs = builds(300);
  jobs.emplace_back([](const Options& options) {
    Positions codes(3);
    return factorize(std::vector<Wide>{4, 1, 4}, codes, options);
  });
  jobs.emplace_back([saved = Index(shuffled(50)).serialize()](const Options& options) {
    return Table::deserialize(saved.data(), saved.size(), options);
  });
  for (const Job& job : jobs) {
    CountingAllocator books;
    Options counted = frugal();
    counted.allocator = books.get();
    // The allocator hands out junk, so this also shows that every byte of a block is written.
    EXPECT_EQ(job(counted).serialize(), job(frugal()).serialize());
    const int calls = books.calls;
    for (books.refuse_call = 0; books.refuse_call < calls; ++books.refuse_call) {
      books.calls = 0;
      ASSERT_TRUE(fails(KEYLINK_OUT_OF_MEMORY, {"needs", "free"}, [&] { job(counted); }));
      ASSERT_TRUE(books.balanced());
    }
  }
}

TEST_P(Memory, ATableLargerThanMemoryIsAnErrorAndTheNextCallWorks) {
  // One repeated row stands for 60 TB of them.
  using Row = std::array<std::uint8_t, 60'000>;
  const auto row = put(std::vector<Row>(1));
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_MEMORY, {"the table needs 600", "are free"},
                    [&] { Index(Span(row.data(), 1'000'000'000, device(), 0)); }));
  EXPECT_EQ(Index(put(Keys{4, 1, 2})).find(2), 2);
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

TEST_P(Memory, ThreadsBuildAndQueryAtOnce) {
  const Keys keys = shuffled(30'000);
  const Index shared(keys, options());
  std::vector<std::thread> threads;
  for (const Job& build : builds(3000)) {
    threads.emplace_back([&, build, expected = build(options()).serialize()] {
      EXPECT_TRUE(build(options()).serialize() == expected);
      EXPECT_TRUE(shared.find(keys) == counting(keys.size()));
    });
  }
  for (std::thread& thread : threads) thread.join();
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
