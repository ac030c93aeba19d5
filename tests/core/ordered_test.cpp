#include <numeric>
#include <set>

#include <keylink/device/trie.hpp>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Ordered);

TEST_P(Ordered, StructuredKeysGetASmallTrie) {
  const Keys keys = combinations(22, 11);
  const Index index(put(keys));
  EXPECT_EQ(index.layout(), Layout::trie);
  EXPECT_LT(index.nbytes(), keys.size() / 10);
  const auto strides = index.strides();
  EXPECT_EQ(std::accumulate(strides.begin(), strides.end(), 5), 22);
  EXPECT_TRUE(device::read_view<device::Common>(index.raw_view()).has(device::kShallowTrie));
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  EXPECT_TRUE(all_keys<std::uint64_t>(index) == keys);
  EXPECT_TRUE(Index(keys, frugal()).serialize() == index.serialize());
}

TEST_P(Ordered, TheTrieGivesUpSpeedToBeSmallerThanTheSortedLayout) {
  Keys necklaces;
  for (const std::uint64_t key : combinations(24, 12)) {
    bool least = true;
    for (int by = 1; by < 24; ++by) least &= key <= ((key << by | key >> (24 - by)) & 0xffffff);
    if (least) necklaces.push_back(key);
  }
  const Index index(put(necklaces));
  EXPECT_EQ(index.layout(), Layout::trie);
  EXPECT_LT(index.nbytes(), Index(necklaces, options(Layout::sorted)).nbytes());
  EXPECT_TRUE(index.find(necklaces) == counting(112'720));
}

TEST_P(Ordered, WideStructuredKeysGetATrie) {
  const auto keys = combinations<Wide>(100, 3);
  const Index index(put(keys));
  EXPECT_EQ(index.layout(), Layout::trie);
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  EXPECT_TRUE(index.find(combinations<Wide>(101, 2)) == Positions(5050, -1));
  EXPECT_TRUE(all_keys<Wide>(index) == keys);
}

TEST_P(Ordered, UnstructuredKeysLeaveTheTrieEarly) {
  const Keys keys = sorted(shuffled(1'000'000));
  Positions done;
  Options watched = options();
  watched.progress = [&](std::int64_t so_far, std::int64_t /*total*/) {
    done.push_back(so_far);
    return true;
  };
  const Index index(keys, watched);
  EXPECT_EQ(index.layout(), Layout::sorted);
  EXPECT_TRUE(std::is_sorted(done.begin(), done.end())) << "a later piece was reduced";
  EXPECT_EQ(done.back(), index.size());
  EXPECT_TRUE(Index(keys, frugal(Layout::sorted)).serialize() == index.serialize());
}

// Small builds share one buffer for their copy of the keys.
TEST_P(Ordered, ASmallBuildMayRunInTheMiddleOfAnother) {
  const Keys outer = sorted(shuffled(5000)), inner = combinations(14, 7);
  int calls = 0;
  Options nesting = options();
  nesting.progress = [&](std::int64_t /*done*/, std::int64_t /*total*/) {
    ++calls;
    EXPECT_TRUE(Index(put(inner)).find(inner) == counting(inner.size()));
    return true;
  };
  EXPECT_TRUE(Index(put(outer), nesting).serialize() == Index(put(outer)).serialize());
  EXPECT_GT(calls, 1);
}

// A small array is planned on the CPU, which rules out most tries without making their nodes. A
// build from chunks always makes them. These sets lie on both sides of where a trie stops fitting.
TEST_P(Ordered, ASmallArrayGetsATrieWheneverItsChunksDo) {
  const auto layouts_of = [&](auto zero, unsigned shift) {
    using Key = decltype(zero);
    std::set<Layout> layouts;
    for (std::size_t runs = 1; runs < 200; runs += runs / 4 + 1) {
      // Each run has the same suffixes, so fewer and longer runs have more distinct nodes.
      const std::size_t length = 10'000 / runs;
      const Keys suffixes = sorted(spread<std::uint64_t>(length, 0, 40 * length));
      std::vector<Key> keys;
      for (Key run = 0; run < runs; ++run) {
        for (const Key suffix : suffixes) keys.push_back(run << shift | suffix);
      }
      IndexBuilder<Key> builder(options());
      builder.add(keys);
      const Index whole(put(keys));
      EXPECT_TRUE(whole.serialize() == builder.finish().serialize()) << runs << " runs";
      layouts.insert(whole.layout());
    }
    return layouts;
  };
  const std::set<Layout> both{Layout::trie, Layout::sorted};
  EXPECT_EQ(layouts_of(std::uint64_t{}, 20), both);
  EXPECT_EQ(layouts_of(Wide{}, 70), both);
}

TEST_P(Ordered, TakesAnyStridesThatFit) {
  const Keys keys = combinations(20, 10);
  using Strides = std::vector<std::uint8_t>;
  for (const Strides& strides :
       {Strides{15}, Strides{9, 6}, Strides{3, 5, 1, 2, 4}, Strides(15, 1)}) {
    Options forced = options();
    forced.strides = strides;
    const Index index(keys, forced);
    EXPECT_EQ(index.strides(), strides);
    EXPECT_TRUE(index.find(keys) == counting(keys.size()));
    EXPECT_TRUE(all_keys<std::uint64_t>(index) == keys);
  }
}

TEST_P(Ordered, InnerLevelsAreNarrowWhereTheirEntriesFit) {
  const Keys keys = combinations(22, 11);
  struct Cut {
    std::vector<std::uint8_t> strides;
    std::uint64_t wide, narrow;
  };
  for (const Cut& cut :
       {Cut{{5, 6, 6}, 0x6, 0}, Cut{{3, 5, 4, 5}, 0, 0x45}, Cut{{1, 1, 1, 14}, 0x1, 0x1}}) {
    Options forced = options();
    forced.strides = cut.strides;
    const Index index(keys, forced);
    const auto trie = device::read_view<device::Trie>(index.raw_view());
    EXPECT_EQ(trie.wide, cut.wide);
    EXPECT_EQ(trie.narrow, cut.narrow);
    const auto saved = index.serialize();
    const Index<std::uint64_t> loaded(Table::deserialize(saved.data(), saved.size(), options()));
    EXPECT_TRUE(loaded.find(keys) == counting(keys.size()));
    EXPECT_TRUE(loaded.find(combinations(22, 3)) == Positions(1540, -1));
    EXPECT_TRUE(all_keys<std::uint64_t>(loaded) == keys);
  }
}

TEST_P(Ordered, SaysWhyAForcedLayoutCannotHoldTheKeys) {
  for (const Layout layout : {Layout::trie, Layout::sorted}) {
    EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"ascend until position 2", "3 follows 5"}, [&] {
      Index(Keys{1, 5, 3}, options(layout));
    }));
    EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"rows"},
                      [&] { Index(std::vector<std::array<float, 2>>(1), options(layout)); }));
  }
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"too little structure"},
                    [&] { Index(sorted(shuffled(100'000)), frugal(Layout::trie)); }));
  Options forced = options();
  forced.strides = {4, 4};
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"add up to 8", "to 15"},
                    [&] { Index(combinations(20, 10), forced); }));
  forced.strides = {25};
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"25", "at most 24 bits"},
                    [&] { Index(combinations(30, 1), forced); }));
  forced.strides = {1, 20, 1, 1};
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"at most 15 bits"},
                    [&] { Index(combinations(28, 1), forced); }));
}

TEST_P(Ordered, TuningForProductsGivesFewerLevelsAndTheSameAnswers) {
  Options tuned = options();
  tuned.tune = Tune::products;
  for (const Keys& keys : {combinations(22, 11), combinations(26, 7)}) {
    const Index index(keys, tuned);
    EXPECT_LT(index.strides().size(), Index(keys, options()).strides().size());
    EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  }
  // Keys with no structure are built the same either way.
  for (const Keys& keys : {sorted(shuffled(5000)), shuffled(5000), Keys{}}) {
    EXPECT_EQ(Index(keys, tuned).serialize(), Index(keys, options()).serialize());
  }
  tuned.tune = Tune(7);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"no tuning 7"}, [&] { Index(Keys{1}, tuned); }));
}

}  // namespace
}  // namespace keylink::test
