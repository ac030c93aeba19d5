#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Find);

constexpr Layout kLayouts[] = {Layout::hashed, Layout::trie, Layout::sorted};
constexpr std::uint64_t kTop = ~std::uint64_t{0};

TEST_P(Find, GetsALayoutByTheOrderOfTheKeysAndLivesWithThem) {
  const Index index(put(Keys{0, kTop, 1}));
  EXPECT_EQ(index.device(), device());
  EXPECT_EQ(index.layout(), Layout::hashed);
  for (const auto& keys : {Positions{-3, 0, 9}, Positions{9, 4, 1}, Positions{9, 0, -3}}) {
    EXPECT_NE(Index(put(keys)).layout(), Layout::hashed);
    for (const Layout layout : {Layout::trie, Layout::sorted}) {
      EXPECT_EQ(all_keys<std::int64_t>(Index(keys, options(layout))), keys);
    }
  }
}

TEST_P(Find, ComparesIntegersOfAnyTwoTypesByValue) {
  for (const Layout layout : kLayouts) {
    const Index index(std::vector<std::uint32_t>{5, 0xffffffff}, options(layout));
    EXPECT_EQ(index.find(std::vector<int>{-1, 5}), (Positions{-1, 0}));
    EXPECT_EQ(index.find(std::vector<Wide>{(Wide{1} << 64) + 5, 5}), (Positions{-1, 0}));

    const Index negative(std::vector<std::int8_t>{-128, -1, 5}, options(layout));
    EXPECT_EQ(negative.find(Keys{kTop, 255, 0xffffffff, 5}), (Positions{-1, -1, -1, 2}));
    EXPECT_EQ(negative.find(std::vector<__int128_t>{-128, -1, 128}), (Positions{0, 1, -1}));

    const Index wide(std::vector<__int128_t>{-1, 5, kTop}, options(layout));
    EXPECT_EQ(wide.find(Keys{kTop, 5}), (Positions{2, 1}));
    EXPECT_EQ(wide.find(std::vector<short>{-1}), (Positions{0}));
    EXPECT_EQ(wide.find(std::vector<Wide>{~Wide{0}}), (Positions{-1}));
  }
}

TEST_P(Find, WritesOnlyTheItemsOfAStridedOutput) {
  const Index index(Keys{8, 2, 5}, options());
  std::vector<int> host(6, 7);
  const auto there = put(host);
  for (const auto& out : {span(host), span(there)}) {
    index.find(put(Keys{5, 3, 8}), Span(out.data(), 3, out.device(), 2 * sizeof(int)));
  }
  EXPECT_EQ(host, (std::vector<int>{2, 7, -1, 7, 0, 7}));
  EXPECT_EQ(fetch(there), host);
}

TEST_P(Find, AnswersForSingleKeys) {
  const Index index(std::vector<std::uint16_t>{8, 2, 5}, options());
  EXPECT_EQ(index.find(5), 2);
  EXPECT_EQ(index[2], 1);
  EXPECT_TRUE(index.contains(8));
  EXPECT_FALSE(index.contains(8 + 65536));
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"not in the index"}, [&] { return index[3]; }));
}

TEST_P(Find, RefusesOutputsThatDoNotFit) {
  const Index index(Keys{8, 2, 5}, options());
  Positions two(2);
  std::vector<short> narrow(3);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"3 inputs", "room for 2"}, [&] {
    index.find(Keys{1, 2, 3}, two);
  }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"int16"}, [&] { index.find(Keys{1, 2, 3}, narrow); }));
}

TEST_P(Find, KeyAtNeedsKeysAndPositionsInRange) {
  const std::vector<std::int16_t> keys{8, -2, 5};
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"keep_keys"},
                    [&] { return Index(keys, options()).key_at(0); }));
  Options keeping = options();
  keeping.keep_keys = true;
  const Index index(keys, keeping);
  EXPECT_EQ(all_keys<std::int16_t>(index), keys);
  std::vector<std::int16_t> out{1, 1};
  for (const int bad : {3, -1}) {
    EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"position " + std::to_string(bad), "3 keys"}, [&] {
      index.key_at(put(std::vector<int>{0, bad}), out);
    }));
  }
  EXPECT_EQ(out, (std::vector<std::int16_t>{1, 1}));
}

TEST(HostView, LooksUpAndTraps) {
  const Index index(combinations(10, 5));
  const auto view = index.view();
  EXPECT_EQ(view.size(), 252);
  EXPECT_EQ(view[0b101111], 1);
  EXPECT_EQ(view.key_at(251), 0b1111100000U);
  EXPECT_FALSE(view.contains(-1));

  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto newer = view;
  newer.raw.words[1] = 99;
  EXPECT_DEATH(newer.find(31), "");
  EXPECT_DEATH(view[0], "");
  EXPECT_DEATH(view.key_at(252), "");
}

TEST(HostView, OfAnIndexTrapsOnAMap) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const FrozenMap map(Keys{9, 2, 5}, Keys{90, 20, 50});
  const IndexView<std::uint64_t> view{{map.raw_view()}};
  EXPECT_DEATH(view.find(2), "");
  EXPECT_DEATH(view[2], "");
}

TEST_P(Find, AddsAnOffsetToHitsAndMisses) {
  const Index index(Keys{9, 2, 5}, options());
  const Keys queries{5, 7, 9};
  std::vector<std::int32_t> answers(3);
  const keylink_array in = span(queries).array();
  const keylink_array out = span(answers).array();
  const auto find = [&](std::int64_t offset) {
    check(keylink_find_offset(index.handle(), &in, offset, &out, nullptr));
  };
  find(1);
  EXPECT_EQ(answers, (std::vector{3, 0, 1}));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"use int64"}, [&] { find(INT32_MAX); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"offset is -1"}, [&] { find(-1); }));
}

}  // namespace
}  // namespace keylink::test
