// The views of the mutable tables, the multimap and the counter, in kernels and on the CPU.
#include "contention.hpp"
#include "tagged.hpp"

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Views);

template <class Work>
void run(Device device, int threads, const Work& work) {
  detail::CudaCompiler::for_each(device, {}, threads, work);
  Stream().synchronize(device);
}

TEST_P(Views, ThreadsContendForTheSameKeys) {
  check_contention_for_each_width(
      options(), [](int threads, const auto& work) { run(device(), threads, work); });
}

struct InsertSquares {
  HashMapView<std::uint32_t, std::int64_t> map;
  Status* statuses;
  KEYLINK_FN void operator()(std::int64_t i) const {
    statuses[i] = map.insert(i - 1, i * i).status;
  }
};

struct CopySlots {
  HashMapView<std::uint32_t, std::int64_t> from, to;
  KEYLINK_FN void operator()(std::int64_t slot) const {
    std::uint32_t key = 0;
    std::int64_t value = 0;
    if (from.read_slot(slot, key, value)) to.max(key, value);
  }
};

TEST_P(Views, AKernelThatFindsItFullRunsAgainAfterGrowth) {
  HashMap<std::uint32_t, std::int64_t> map(10, options());
  const Array<Status> statuses(1001, device());
  int runs = 0;
  do {
    map.reserve(4 * map.capacity());
    run(device(), 1001, InsertSquares{map.view(), statuses.data()});
    ++runs;
  } while (map.was_full());
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(fetch(statuses)[0], Status::unfit);
  EXPECT_EQ(map.size(), 1000);
  EXPECT_EQ(map.get(999, 0), 1'000'000);

  const HashMap<std::uint32_t, std::int64_t> copied(1000, options());
  run(device(), int(map.view().slot_count()), CopySlots{map.view(), copied.view()});
  EXPECT_EQ(copied.freeze().serialize(), map.freeze().serialize());
}

struct InsertRemainders {
  MultiMapBuilderView<std::int16_t, std::int32_t> builder;
  int modulus;
  KEYLINK_FN void operator()(std::int64_t i) const { builder.insert(i % modulus - 3, int(i)); }
};

TEST_P(Views, KernelsFillAMultiMapAndLoseNoPairInSilence) {
  using Builder = MultiMapBuilder<std::int16_t, std::int32_t>;
  constexpr int kPairs = 70'000;
  const Builder small(100, options());
  run(device(), kPairs, InsertRemainders{small.view(), 7});
  EXPECT_TRUE(fails(KEYLINK_FULL, {"70000 pairs", "capacity is 100"}, [&] { small.finish(); }));

  Builder builder(small.size(), options());
  EXPECT_EQ(builder.finish().size(), 0);
  run(device(), kPairs, InsertRemainders{builder.view(), kPairs});
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"37229 pairs", "int16"}, [&] { builder.finish(); }));
  builder.clear();
  run(device(), kPairs, InsertRemainders{builder.view(), 7});

  const auto saved = builder.serialize();
  const MultiMap base(std::vector<std::int16_t>{-3}, std::vector<std::int32_t>{-7}, options());
  const auto table = Builder::deserialize(saved.data(), saved.size(), options()).finish(base);
  EXPECT_EQ(table.size(), kPairs + 1);
  EXPECT_EQ(table.distinct_keys(), 7);
  std::vector<std::int32_t> positions(kPairs / 7 + 1), values(positions.size());
  table.retrieve(std::vector<int>{-3}, positions, values);
  std::sort(values.begin() + 1, values.end());
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(values[i], 7 * (int(i) - 1));
}

/// Row numbers stand for the rows.
struct ByRow {
  const std::uint64_t* words;
  KEYLINK_FN std::uint64_t operator()(int row) const { return words[8 * row + 7] / 4; }
  KEYLINK_FN bool operator()(int a, int b) const { return words[8 * a + 7] == words[8 * b + 7]; }
};

struct InsertRow {
  HashSetView<int, ByRow, ByRow> set;
  KEYLINK_FN void operator()(std::int64_t row) const { set.insert(int(row)); }
};

TEST_P(Views, TakeAUsersHashAndEqualityWithState) {
  Keys words(std::size_t{8} * 900);
  for (std::size_t row = 0; row < 900; ++row) words[8 * row + 7] = row % 300;
  const auto there = put(words);
  const ByRow by_row{there.data()};
  HashSet<int, ByRow, ByRow> set(200, options());
  run(device(), 200, InsertRow{set.view({by_row, by_row})});
  set.reserve(300);
  run(device(), 900, InsertRow{set.view({by_row, by_row})});
  std::vector<int> rows(300);
  EXPECT_EQ(set.keys(rows), 300);
  for (int& row : rows) row %= 300;
  EXPECT_EQ(sorted(rows).size(), 300U);
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"user's hash"}, [&] { set.insert(rows); }));
}

using Small = HashMapView<std::uint64_t, int>;
constexpr int kSmallCapacity = 20;
constexpr auto kSmallBytes = Small::bytes_for(kSmallCapacity);

/// Thread t counts the numbers below 100 by their remainder modulo t + 1, in a table of its own.
struct CountInOwnTable {
  char* memory;
  int* zeros;
  KEYLINK_FN void operator()(std::int64_t t) const {
    const Small table = Small::over(memory + t * kSmallBytes, kSmallCapacity);
    table.clear();
    for (int i = 0; i < 100; ++i) table.add(i % (t + 1), 1);
    zeros[t] = table.get(0, -1, Reads::concurrent);
  }
};

__global__ void count_in_shared(Small like, int* zeros) {
  __shared__ alignas(16) char memory[kSmallBytes];
  const Small table = like.placed_at(memory);
  table.clear(threadIdx.x, blockDim.x);
  __syncthreads();
  table.add(threadIdx.x % (blockIdx.x + 1), 1);
  __syncthreads();
  if (threadIdx.x == 0) zeros[blockIdx.x] = table.get(0, -1);
}

TEST_P(Views, LieOverTheCallersMemory) {
  std::vector<int> expected(kSmallCapacity);
  for (int t = 0; t < kSmallCapacity; ++t) expected[t] = (100 + t) / (t + 1);
  const Array<char> memory(kSmallCapacity * kSmallBytes, device());
  const Array<int> zeros(kSmallCapacity, device());
  run(device(), kSmallCapacity, CountInOwnTable{memory.data(), zeros.data()});
  EXPECT_EQ(fetch(zeros), expected);

  keylink_view view{};
  std::size_t bytes = 0;
  check(keylink_view_over(memory.data(), dtype_of<std::uint64_t>(), dtype_of<int>(), kSmallCapacity,
                          nullptr, &view, &bytes));
  const Small typed = Small::over(memory.data(), kSmallCapacity);
  EXPECT_EQ(bytes, kSmallBytes);
  EXPECT_EQ(std::memcmp(&view, &typed, sizeof view), 0);
  if (!device().is_cuda()) return;
  const auto shared_zeros = put(std::vector<int>(kSmallCapacity));
  count_in_shared<<<kSmallCapacity, 100>>>(typed, shared_zeros.data());
  EXPECT_EQ(fetch(shared_zeros), expected);
}

using ById = MultiMap<Tagged, int, HashId<1>, SameId>;

struct ReadDigits {
  MultiMapView<Tagged, int, HashId<1>, SameId> map;
  DistinctCounterView<> counter;
  int* numbers;
  KEYLINK_FN void operator()(std::int64_t id) const {
    numbers[id] = int(map.count(std::uint32_t(id)));
    for (const int digit : map.equal_range(std::uint32_t(id))) {
      numbers[id] = 10 * numbers[id] + digit;
      counter.add(digit % 3);
    }
  }
};

TEST_P(Views, WalkAKeysValuesAndCountThem) {
  ById map(tagged({2, 0, 2}, 0), std::vector{5, 6, 7}, options());
  map.extend(tagged({3, 2}, 1), std::vector{8, 9});
  const DistinctCounter<> counter(14, options());
  const Array<int> numbers(4, device());
  run(device(), 4, ReadDigits{map.view(), counter.view(), numbers.data()});
  EXPECT_EQ(fetch(numbers), (std::vector{16, 0, 3579, 18}));
  EXPECT_NEAR(counter.estimate(), 3, 0.1);
}

}  // namespace
}  // namespace keylink::test
