#include "tagged.hpp"

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Rows);

template <std::size_t Bytes>
void check_width(const Options& options) {
  using Row = std::array<std::uint8_t, Bytes>;
  // Rows differ only in their last two bytes, and absent ones in their first.
  std::vector<Row> rows(5000);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i][Bytes - 1] = std::uint8_t(i);
    rows[i][Bytes - 2] = std::uint8_t(i >> 8);
  }
  const Index index(rows, options);
  EXPECT_TRUE(index.find(rows) == counting(rows.size()));
  EXPECT_TRUE(all_keys<Row>(index) == rows);
  for (Row& row : rows) row[0] |= 0x80;
  EXPECT_TRUE(index.find(rows) == Positions(rows.size(), -1));
}

TEST_P(Rows, OfAnyWidthAreFound) {
  check_width<2>(options());
  check_width<7>(options());
  check_width<12>(options());
  check_width<16>(options());
  check_width<133>(options());
}

TEST_P(Rows, AreComparedBitByBit) {
  using Point = std::array<double, 2>;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<Point> points{{0.0, 1}, {-0.0, 1}, {nan, 1}};
  EXPECT_EQ(Index(put(points)).find(points), counting(3));
}

TEST_P(Rows, ReportDuplicatesAndWrongQueries) {
  using Voxel = std::array<int, 3>;
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"(1, -2, 3)", "0 and 2"}, [&] {
    Index(std::vector<Voxel>{{1, -2, 3}, {0, 0, 0}, {1, -2, 3}}, options());
  }));
  const Index index(std::vector<Voxel>{{1, -2, 3}}, options());
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"float32[3]", "int32[3]"},
                    [&] { index.find(std::vector<std::array<float, 3>>(1)); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"uint64", "int32[3]"}, [&] { index.find(Keys{1}); }));
}

#ifdef KEYLINK_SEES_PADDING
TEST_P(Rows, PaddingNeverDecidesEquality) {
  const auto ids = shuffled<std::uint32_t>(1000);
  const Index index(put(tagged(ids, 0x11)));
  EXPECT_EQ(index.find(tagged(ids, 0xee)), counting(ids.size()));
  EXPECT_EQ(index.serialize(), Index(tagged(ids, 0xee), options()).serialize());
  EXPECT_EQ(index.to(Device::cpu()).view().find(tagged({ids[7]}, 0x55)[0]), 7);

  auto twins = tagged({4, 4}, 0);
  reinterpret_cast<char*>(twins.data())[2] = 1;
  EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"0 and 1"}, [&] { Index(twins, options()); }));
  Positions codes(2);
  EXPECT_EQ(factorize(twins, codes, options()).size(), 1);
}

TEST_P(Rows, MayBeStandardPairs) {
  std::vector<std::pair<int, char>> pairs{{1, 'a'}, {1, 'b'}};
  const Index index(pairs, options());
  HashSet<std::pair<int, char>> set(0, options());
  set.insert(pairs);
  reinterpret_cast<char*>(pairs.data())[15] ^= 1;  // padding
  EXPECT_EQ(index.find(pairs), counting(2));
  EXPECT_TRUE(set.contains(pairs[1]));
  EXPECT_FALSE(set.contains({1, 'c'}));
}
#endif

TEST(UserHash, WorksOnTheCpuWithoutNvcc) {
  using ById = Index<Tagged, HashId<32>, SameId>;
  const ById index(tagged({7, 3, 9}, 0));
  EXPECT_EQ(index.find(std::uint32_t{9}), 2);
  EXPECT_EQ(index.view().find(Tagged{'x', 3}), 1);
  const auto saved = index.serialize();
  EXPECT_EQ(ById::deserialize(saved.data(), saved.size()).key_at(0).id, 7U);

  const keylink_array queries = host_span(saved.data(), 0).array();
  const keylink_array out = host_span(static_cast<std::int64_t*>(nullptr), 0).array();
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"user's hash"},
                    [&] { check(keylink_find(index.handle(), &queries, &out, nullptr)); }));
}

}  // namespace
}  // namespace keylink::test
