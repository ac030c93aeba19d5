// 2^31 + 1 keys and 2^32 + 1 queries, where 32-bit counts wrap round. Each test is skipped on a GPU
// with too little free memory. The CPU runs the same steps on a few thousand items.
#include "on_device.hpp"

namespace keylink::test {
namespace {

using Key = std::uint32_t;
using Byte = std::uint8_t;

template <class T, class Formula>
struct Write {
  T* items;
  Formula formula;
  KEYLINK_FN void operator()(std::int64_t i) const { items[i] = T(formula(i)); }
};

template <class T, class Formula>
struct Compare {
  const T* items;
  Formula formula;
  std::int64_t* wrong;
  KEYLINK_FN void operator()(std::int64_t i) const {
    if (items[i] != T(formula(i))) *wrong = i;
  }
};

struct Constant {
  std::int64_t value;
  KEYLINK_FN std::int64_t operator()(std::int64_t /*i*/) const { return value; }
};

/// An odd step gives distinct 32-bit keys, and a large one gives them no order.
struct Multiples {
  std::uint64_t step;
  KEYLINK_FN std::uint64_t operator()(std::int64_t i) const { return i * step; }
};
constexpr Multiples kCounting{1};
constexpr Multiples kShuffled{0x9e3779b1};

/// Counts round a period that divides no power of two. Only the last item is `kPeriod` itself.
constexpr int kPeriod = 251;
struct Cycle {
  std::int64_t count;
  KEYLINK_FN int operator()(std::int64_t i) const { return i == count - 1 ? kPeriod : i % kPeriod; }
};

class Huge : public OnDevice {
 protected:
  const std::int64_t key_count = (1LL << (GetParam() ? 31 : 12)) + 1;
  const std::int64_t query_count = 2 * key_count - 1;

  static bool fits(std::int64_t bytes) {
    std::size_t free = 0;
    std::size_t total = 0;
    if (!device().is_cuda()) return true;
    EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
    return bytes + 5'000'000'000 < std::int64_t(free);  // with the scratch of a build
  }

  template <class T, class Formula>
  static void fill(const Array<T>& items, Formula formula) {
    detail::CudaCompiler::for_each(device(), {}, items.size(),
                                   Write<T, Formula>{items.data(), formula});
  }
  template <class T, class Formula>
  static Array<T> generate(std::int64_t count, Formula formula) {
    Array<T> items(count, device());
    fill(items, formula);
    return items;
  }

  /// Then spoils the items, so that the next call must write them all again.
  template <class T, class Formula>
  static testing::AssertionResult hold(const Array<T>& items, Formula formula) {
    const auto wrong = put(Positions{-1});
    detail::CudaCompiler::for_each(device(), {}, items.size(),
                                   Compare<T, Formula>{items.data(), formula, wrong.data()});
    fill(items, Constant{-2});
    const std::int64_t at = fetch(wrong)[0];
    return at < 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << "at item " << at;
  }

  /// The 252 items that a `Cycle` has.
  static std::vector<Byte> few_keys() {
    const Positions numbers = counting(kPeriod + 1);
    return {numbers.begin(), numbers.end()};
  }
};
INSTANTIATE_TEST_SUITE_P(, Huge, testing::Bool(), device_name);

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NEEDS_BYTES(bytes) \
  if (!fits(bytes)) GTEST_SKIP() << "needs " << (bytes) << " bytes of GPU memory"

TEST_P(Huge, KeysInAnIndex) {
  NEEDS_BYTES(20 * key_count);
  const auto found = generate<Key>(key_count, Constant{-2});
  const Array<Key> keys(key_count, device());
  for (const Layout layout : {Layout::hashed, Layout::trie, Layout::sorted}) {
    SCOPED_TRACE(to_string(layout));
    const Multiples formula = layout == Layout::hashed ? kShuffled : kCounting;
    fill(keys, formula);
    const Index index(keys, options(layout));
    EXPECT_EQ(index.size(), key_count);
    index.find(keys, found);
    EXPECT_TRUE(hold(found, kCounting));
    EXPECT_EQ(index.find(Key(formula(key_count - 1))), key_count - 1);
    EXPECT_EQ(index.find(Key(formula(key_count))), -1);
    if (layout == Layout::hashed) continue;
    EXPECT_EQ(index.key_at(key_count - 1), key_count - 1);
  }
}

TEST_P(Huge, KeysInAFrozenMap) {
  NEEDS_BYTES(20 * key_count);
  const auto keys = generate<Key>(key_count, kShuffled);
  const auto values = generate<Key>(key_count, kCounting);
  const FrozenMap map(keys, values);
  fill(values, Constant{-2});
  map.get(keys, ~Key{0}, values);
  EXPECT_TRUE(hold(values, kCounting));
  EXPECT_FALSE(map.contains(Key(kShuffled(key_count))));
}

TEST_P(Huge, KeysInAHashSetAHashMapAndACounter) {
  NEEDS_BYTES(24 * key_count);
  const auto keys = generate<Key>(key_count, kShuffled);
  {
    HashSet<Key> set(key_count, options());
    set.insert(keys);
    EXPECT_EQ(set.size(), key_count);
    EXPECT_TRUE(set.contains(Key(kShuffled(key_count - 1))));
    EXPECT_FALSE(set.contains(Key(kShuffled(key_count))));
  }
  const auto values = generate<Key>(key_count, kCounting);
  HashMap<Key, Key> map(key_count, options());
  map.insert(keys, values);
  fill(values, Constant{-2});
  map.get(keys, ~Key{0}, values);
  EXPECT_TRUE(hold(values, kCounting));

  DistinctCounter<> counter(14, options());
  counter.add(keys);
  EXPECT_NEAR(counter.estimate() / double(key_count), 1, 0.04);
}

TEST_P(Huge, KeysThatRepeat) {
  NEEDS_BYTES(59 * key_count);
  const auto keys = generate<Byte>(key_count, Cycle{key_count});
  {
    const MultiMap map(keys, keys);
    Positions counts(2);
    map.count(std::vector{0, kPeriod}, counts);
    EXPECT_EQ(counts, (Positions{(key_count - 2) / kPeriod + 1, 1}));
    std::vector<Byte> values(2);
    EXPECT_EQ(map.retrieve(std::vector{kPeriod}, counts, values), 1);
    EXPECT_EQ(values[0], kPeriod);
  }
  const auto codes = generate<int>(key_count, Constant{-2});
  EXPECT_EQ(factorize(keys, codes).size(), kPeriod + 1);
  EXPECT_TRUE(hold(codes, Cycle{key_count}));
}

TEST_P(Huge, QueriesInOneCall) {
  NEEDS_BYTES(6 * query_count);
  const Cycle cycle{query_count};
  const auto queries = generate<Byte>(query_count, cycle);
  const auto found = generate<int>(query_count, Constant{-2});
  const auto keys = few_keys();
  const std::vector<int> values(keys.begin(), keys.end());
  for (const Layout layout : {Layout::hashed, Layout::trie, Layout::sorted}) {
    Index(keys, options(layout)).find(queries, found);
    EXPECT_TRUE(hold(found, cycle)) << to_string(layout);
  }
  FrozenMap(keys, values, options()).get(queries, -1, found);
  EXPECT_TRUE(hold(found, cycle));
  MultiMap(keys, values, options()).count(queries, found);
  EXPECT_TRUE(hold(found, Constant{1}));
  HashMap<Byte, int> map(0, options());
  map.insert(keys, values);
  map.get(queries, -1, found);
  EXPECT_TRUE(hold(found, cycle));
}

TEST_P(Huge, UpdatesInOneCall) {
  NEEDS_BYTES(2 * query_count);
  const auto keys = generate<Byte>(query_count, Cycle{query_count});
  const auto found = generate<Byte>(query_count, Constant{-2});
  for (const double growth : {0, 2}) {
    HashSet<Byte> set(1000, options());
    set.set_growth(growth);
    set.insert(keys);
    EXPECT_EQ(set.size(), kPeriod + 1);
    set.contains(keys, found);
    EXPECT_TRUE(hold(found, Constant{1}));
  }
  DistinctCounter<> counter(14, options());
  DistinctCounter<> expected(14);
  counter.add(keys);
  expected.add(few_keys());
  EXPECT_TRUE(counter.serialize() == expected.serialize());
}

}  // namespace
}  // namespace keylink::test
