// Keys that are packed to their range: integers in no order, and rows.
#include <map>
#include <numeric>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

class Packed : public OnDevice {
 protected:
  static Options keeping() {
    Options result = options();
    result.keep_keys = true;
    return result;
  }

  /// Compares an index with a `std::map`, and with other ways of making it.
  template <class Key>
  static Index<Key> check_index(const std::vector<Key>& keys, const std::vector<Key>& queries,
                                const Options& chosen) {
    Index index(put(keys), chosen);
    EXPECT_TRUE(index.find(keys) == counting(keys.size()));
    std::map<Key, std::int64_t> model;
    for (const Key& key : keys) model.emplace(key, model.size());
    Positions expected;
    for (const Key& query : queries) expected.push_back(model.count(query) ? model[query] : -1);
    EXPECT_TRUE(index.find(queries) == expected);
    if (index.info().has_keys != 0) {
      EXPECT_TRUE(all_keys<Key>(index) == keys);
      EXPECT_TRUE(index.to(Device::cpu()).view().key_at(5) == keys[5]);
    }

    const auto saved = index.serialize();
    Options other = chosen;
    other.scratch_bytes = 1 << 24;
    EXPECT_TRUE(Index(keys, other).serialize() == saved);
    other.device = Device::cpu();
    EXPECT_TRUE(Index(keys, other).serialize() == saved);
    EXPECT_TRUE(Table::deserialize(saved.data(), saved.size(), options()).serialize() == saved);
    return index;
  }

  /// The queries differ from a key by one, or in one bit.
  template <class Key>
  static Index<Key> check_integers(const std::vector<Key>& keys,
                                   const Options& chosen = options()) {
    std::vector<Key> near{Key{0}, Key(~Key{0})};
    for (std::size_t i = 0; i < keys.size(); ++i) {
      near.push_back(Key(Wide(keys[i]) + 1));
      near.push_back(Key(Wide(keys[i]) - 1));
      near.push_back(Key(Wide(keys[i]) ^ Wide{1} << i % (8 * sizeof(Key))));
    }
    return check_index(keys, near, chosen);
  }

  template <class Column, std::size_t N>
  static auto check_rows(const std::vector<std::array<Column, N>>& rows,
                         const Options& chosen = options()) {
    auto near = rows;
    for (std::size_t i = 0; i < rows.size(); ++i)
      near[i][i % N] = Column(std::uint64_t(rows[i][i % N]) ^ 1ULL << i / N % (8 * sizeof(Column)));
    auto index = check_index(rows, near, chosen);
    EXPECT_NE(index.info().has_keys, 0);
    return index;
  }

  static double bytes_a_key(const Table& table) {
    return double(table.nbytes()) / double(table.size());
  }

  template <class Row>
  static Index<Row> from_chunks(const std::vector<Row>& rows, std::size_t length) {
    IndexBuilder<Row> builder(frugal());
    for (std::size_t first = 0; first < rows.size(); first += length)
      builder.add(host_span(rows.data() + first, std::min(length, rows.size() - first)));
    return builder.finish();
  }
};
INSTANTIATE_TEST_SUITE_P(On, Packed, testing::Bool(), device_name);

TEST_P(Packed, TheSizeFollowsTheRange) {
  const auto permutation = check_integers(spread<std::int64_t>(50'000, -20'000, 49'999));
  EXPECT_EQ(permutation.encoding(), Encoding::dense);
  EXPECT_EQ(permutation.layout(), Layout::hashed);
  EXPECT_LT(bytes_a_key(permutation), 4.1);
  const auto ids = check_integers(spread<std::int64_t>(50'000, 1LL << 60, (1U << 31) - 1));
  EXPECT_EQ(ids.encoding(), Encoding::packed);
  EXPECT_LT(bytes_a_key(ids), 8.5);
  EXPECT_LT(bytes_a_key(check_integers(spread<std::uint64_t>(50'000, 3, 1ULL << 43))), 12.5);
  EXPECT_EQ(Index(shuffled(50'000), options()).info().format_version, 1U);
}

TEST_P(Packed, MissesAreExactForEveryWidthOfRange) {
  for (int bits = 11; bits <= 64; ++bits) {
    SCOPED_TRACE(bits);
    check_integers(spread<std::uint64_t>(1500, 0, ~0ULL >> (64 - bits)),
                   bits % 2 ? keeping() : options());
  }
}

TEST_P(Packed, KeysMayHaveAnyWidthAndSign) {
  using SignedWide = __int128_t;
  EXPECT_EQ(check_integers(spread<std::int16_t>(3000, -2000, 4000), keeping()).encoding(),
            Encoding::dense);
  EXPECT_EQ(check_integers(spread<std::uint32_t>(3000, ~0U - 3000, 3000)).encoding(),
            Encoding::dense);
  EXPECT_EQ(check_integers(spread<std::int64_t>(3000, INT64_MIN, 1 << 30), keeping()).encoding(),
            Encoding::packed);
  EXPECT_EQ(check_integers(spread<SignedWide>(3000, -1000, 3500)).encoding(), Encoding::dense);
  const auto wide = check_integers(spread<Wide>(3000, (Wide{5} << 64) - 9999, 1 << 30));
  EXPECT_EQ(wide.encoding(), Encoding::packed);
  EXPECT_NE(wide.info().has_keys, 0);
  EXPECT_LT(bytes_a_key(wide), 13);
}

TEST_P(Packed, AnOutlierCountsWhereverItIs) {
  Keys keys(4'300'000);
  std::iota(keys.begin(), keys.end(), 0);
  std::swap(keys[0], keys[9]);
  keys.back() = 1ULL << 40;
  const Index index(put(keys), frugal());
  EXPECT_EQ(index.encoding(), Encoding::packed);
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  EXPECT_TRUE(Index(keys, options()).serialize() == index.serialize());
}

TEST_P(Packed, AMapHasItsValues) {
  const auto keys = spread<std::int64_t>(5000, -3, 5000);
  const auto shorts = shuffled<std::uint32_t>(keys.size());
  const FrozenMap map(keys, shorts, keeping());
  EXPECT_EQ(map.encoding(), Encoding::packed);
  EXPECT_TRUE(map.get(keys, 0) == shorts);
  EXPECT_TRUE(all_keys<std::int64_t>(map) == keys);
  const auto longs = shuffled<Wide>(keys.size());
  const FrozenMap dense(keys, longs, options());
  EXPECT_EQ(dense.encoding(), Encoding::dense);
  EXPECT_TRUE(dense.get(keys, 0) == longs);
  const auto rows = voxels<int>(keys.size(), 100);
  EXPECT_TRUE(FrozenMap(rows, shorts, options()).get(rows, 0) == shorts);
  EXPECT_TRUE(FrozenMap(rows, longs, options()).get(rows, 0) == longs);
}

TEST_P(Packed, ADuplicateIsNamedAsItWasGiven) {
  for (const std::uint64_t extent : {2500, 1 << 30}) {
    auto keys = spread<std::int64_t>(2000, -5000, extent);
    keys[70] = keys[1999] = -5001;
    for (const Options& chosen : {options(), keeping()}) {
      EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key -5001 ", "70 and 1999"},
                        [&] { Index(keys, chosen); }));
    }
  }
  auto rows = voxels<int>(2000, 100);
  rows[3] = rows[900] = {-60, 1, 2};
  EXPECT_TRUE(
      fails(KEYLINK_DUPLICATE_KEY, {"(-60, 1, 2)", "3 and 900"}, [&] { Index(rows, options()); }));
  std::sort(rows.begin(), rows.end());
  EXPECT_TRUE(
      fails(KEYLINK_DUPLICATE_KEY, {"(-60, 1, 2)", "0 and 1"}, [&] { Index(rows, options()); }));
}

TEST_P(Packed, RowsTakeOneRead) {
  const auto index = check_rows(voxels<std::int64_t>(50'000, 1000));
  EXPECT_EQ(index.encoding(), Encoding::packed);
  EXPECT_LT(bytes_a_key(index), 14);
  EXPECT_LT(index.info().reads_per_lookup, 1.05);
  EXPECT_EQ(check_rows(voxels<std::int8_t>(4000, 16)).encoding(), Encoding::dense);
  EXPECT_EQ(check_rows(voxels<std::int16_t>(4000, 300)).encoding(), Encoding::packed);
  EXPECT_EQ(check_rows(voxels<std::int32_t>(4000, 1200)).encoding(), Encoding::packed);

  std::vector<std::array<std::uint8_t, 37>> spins(3000);
  for (std::size_t i = 0; i < spins.size(); ++i) {
    for (std::size_t site = 0; site < 37; ++site) spins[i][site] = i * 0x9e3779b97ULL >> site & 1;
  }
  EXPECT_EQ(check_rows(spins).encoding(), Encoding::packed);
}

TEST_P(Packed, AStructIsPackedByItsWords) {
  struct Voxel {
    int x, y, z;
  };
  std::vector<Voxel> keys;
  for (const auto& [x, y, z] : voxels<int>(3000, 100)) keys.push_back({x, y, z});
  const Index index(keys, options());
  EXPECT_EQ(index.encoding(), Encoding::packed);
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));
  EXPECT_EQ(index.key_at(9).y, keys[9].y);
  EXPECT_EQ(index.to(Device::cpu()).view().find({keys[9].x, keys[9].y + 128, keys[9].z}), -1);
}

TEST_P(Packed, SortedRowsGetTheOrderedLayouts) {
  auto pairs = hubbard_pairs<std::int64_t>(10);
  Keys words;
  for (const auto& [up, down] : pairs) words.push_back(up << 10 | down);
  const auto index = check_rows(pairs);
  EXPECT_EQ(index.layout(), Layout::trie);
  EXPECT_EQ(index.nbytes(), Index(words, options()).nbytes() + 64);
  std::reverse(pairs.begin(), pairs.end());
  EXPECT_EQ(check_rows(pairs).layout(), Layout::trie);

  auto rows = voxels<int>(5000, 1000);
  std::sort(rows.begin(), rows.end());
  EXPECT_EQ(check_rows(rows).layout(), Layout::sorted);
  EXPECT_EQ(check_rows(rows, options(Layout::hashed)).encoding(), Encoding::packed);
  rows.resize(20);
  EXPECT_EQ(check_rows(rows, options(Layout::trie)).layout(), Layout::trie);
  rows[7] = {-501, 0, 9};
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"position 7", "(-501, 0, 9)"},
                    [&] { Index(rows, options(Layout::trie)); }));
}

TEST_P(Packed, ChunksOfRowsGiveTheSameBytes) {
  auto pairs = hubbard_pairs<std::int64_t>(12);
  EXPECT_TRUE(from_chunks(pairs, 100'000).serialize() == Index(pairs, options()).serialize());
  const auto shorts = hubbard_pairs<std::uint16_t>(8);
  EXPECT_TRUE(from_chunks(shorts, 999).serialize() == Index(shorts, options()).serialize());
  auto rows = voxels<std::int64_t>(600'000, 1000);
  std::sort(rows.rbegin(), rows.rend());
  EXPECT_TRUE(from_chunks(rows, 70'001).serialize() == Index(rows, options()).serialize());
  rows.resize(3);
  EXPECT_EQ(all_keys<decltype(rows)::value_type>(from_chunks(rows, 1)), rows);
  rows.resize(1);
  EXPECT_EQ(from_chunks(rows, 1).find(rows), Positions{0});
  EXPECT_EQ(from_chunks(decltype(rows){}, 1).find(rows), Positions{-1});
}

TEST_P(Packed, ARefusedChunkOfRowsChangesNothing) {
  using Row = std::array<std::int64_t, 3>;
  using Rows = std::vector<Row>;
  IndexBuilder<Row> builder(options());
  builder.add(Rows{{1, 2, 3}, {1, 2, 4}});
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_ORDER, {"(0, 9, 9) follows (1, 2, 4)"}, [&] {
    builder.add(Rows{{0, 9, 9}});
  }));
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"take 93 bits"}, [&] {
    builder.add(Rows{{INT32_MAX, INT32_MAX, INT32_MAX}});
  }));
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"column 1", "2^41"}, [&] {
    builder.add(Rows{{1, 1LL << 50, 0}});
  }));
  builder.add(Rows{{2, -2, 0}});
  EXPECT_EQ(all_keys<Row>(builder.finish()), (Rows{{1, 2, 3}, {1, 2, 4}, {2, -2, 0}}));
}

TEST_P(Packed, ACallerOfFormat1GetsNoneOfIt) {
  Options old = options();
  old.format = 1;
  const auto pairs = hubbard_pairs<int>(8);
  EXPECT_EQ(Index(spread<std::int64_t>(5000, 0, 5000), old).info().format_version, 1U);
  EXPECT_EQ(Index(pairs, old).info().format_version, 1U);
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"format 2"},
                    [&] { IndexBuilder<std::array<int, 2>>{old}; }));
  const auto saved = Index(pairs, options()).serialize();
  EXPECT_TRUE(fails(KEYLINK_BAD_TABLE, {"format 2"},
                    [&] { Table::deserialize(saved.data(), saved.size(), old); }));
}

}  // namespace
}  // namespace keylink::test
