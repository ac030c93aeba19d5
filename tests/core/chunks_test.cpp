#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

class Chunks : public OnDevice {
 protected:
  /// Adds chunks of growing sizes, by turns from the host and from the device.
  template <class Key>
  static Index<Key> build(const std::vector<Key>& keys, const Options& options) {
    IndexBuilder<Key> builder(options);
    const auto there = put(keys);
    std::size_t length = 0;
    for (std::size_t done = 0, turn = 0; done < keys.size(); done += length, ++turn) {
      length = std::min(turn < 3 ? turn % 2 : 3 * length + 1, keys.size() - done);
      const Key* data = turn % 2 == 0 ? keys.data() : there.data();
      builder.add(Span(data + done, length, turn % 2 == 0 ? Device::cpu() : device()));
    }
    return builder.finish();
  }

  template <class Key>
  static void expect_same_as_array(const std::vector<Key>& keys, Layout layout) {
    const auto index = build(keys, frugal());
    EXPECT_EQ(index.layout(), layout);
    EXPECT_TRUE(index.serialize() == Index(keys, frugal()).serialize());
    EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Chunks, testing::Bool(), device_name);

TEST_P(Chunks, EndInATrie) {
  expect_same_as_array(combinations(22, 11), Layout::trie);
  expect_same_as_array(reversed(combinations<std::int32_t>(22, 11)), Layout::trie);
  expect_same_as_array(combinations<Wide>(120, 3), Layout::trie);
}

TEST_P(Chunks, EndInTheSortedLayout) {
  expect_same_as_array(sorted(shuffled<std::int64_t>(700'000)), Layout::sorted);
  expect_same_as_array(reversed(sorted(shuffled<Wide>(300'000))), Layout::sorted);
  expect_same_as_array(Keys{}, Layout::sorted);
  expect_same_as_array(Keys{9}, Layout::sorted);
  expect_same_as_array(Keys{9, 4}, Layout::sorted);
}

TEST_P(Chunks, RecoverTheirKeysWhenTheStructureEnds) {
  Keys keys = combinations(22, 11);
  for (const std::uint64_t key : sorted(shuffled(400'000))) keys.push_back(key);
  expect_same_as_array(keys, Layout::sorted);
}

TEST_P(Chunks, OutOfOrderAreRefusedAndLoseNothing) {
  IndexBuilder<std::uint64_t> builder(options());
  builder.add(Keys{1, 5});
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_ORDER, {"position 2", "4 follows 5"}, [&] {
    builder.add(Keys{4, 9});
  }));
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_ORDER, {"position 4", "7 follows 9"}, [&] {
    builder.add(put(Keys{6, 9, 7}));
  }));
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key 5", "1 and 2"}, [&] { builder.add(Keys{5}); }));
  EXPECT_TRUE(
      fails(KEYLINK_TYPE_ERROR, {"int32", "uint64"}, [&] { builder.add(std::vector<int>{6}); }));
  builder.add(Keys{6, 7});
  EXPECT_EQ(all_keys<std::uint64_t>(builder.finish()), (Keys{1, 5, 6, 7}));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"finished"}, [&] { builder.add(Keys{8}); }));
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"chunks"},
                    [&] { IndexBuilder<int>{options(Layout::hashed)}; }));
}

TEST_P(Chunks, CanBeCancelled) {
  Options impatient = frugal();
  impatient.progress = [](std::int64_t done, std::int64_t /*total*/) { return done < 300'000; };
  IndexBuilder<std::uint64_t> builder(impatient);
  EXPECT_TRUE(fails(KEYLINK_CANCELLED, {"cancelled"}, [&] { builder.add(combinations(22, 11)); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"failed"}, [&] { builder.finish(); }));
  impatient.progress = [](std::int64_t, std::int64_t) -> bool { throw std::domain_error("mine"); };
  EXPECT_THROW(Index(shuffled(10), impatient), std::domain_error);
}

}  // namespace
}  // namespace keylink::test
