// The sparse trie and the radix tree, and the format that they need.
#include <cstdlib>
#include <random>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

class Clustered : public OnDevice {
 protected:
  static Options tuned(Tune tune, Options result = options(Layout::sorted)) {
    result.tune = tune;
    return result;
  }

  /// Compares an index of ordered keys with a binary search, and with other ways of making it.
  template <class Key>
  static Encoding check_index(const std::vector<Key>& keys, Tune tune) {
    const Index index(put(keys), tuned(tune));
    EXPECT_EQ(index.layout(), Layout::sorted);
    EXPECT_TRUE(index.find(keys) == counting(keys.size()));
    EXPECT_TRUE(all_keys<Key>(index) == keys);

    std::vector<Key> near{Key{0}, Key(~Key{0})};
    for (std::size_t i = 0; i < keys.size(); ++i) {
      near.push_back(Key(Wide(keys[i]) + 1));
      near.push_back(Key(Wide(keys[i]) ^ Wide{1} << i % (8 * sizeof(Key))));
    }
    const bool ascend = keys.front() < keys.back();
    Positions expected;
    for (const Key query : near) {
      const auto at = std::lower_bound(keys.begin(), keys.end(), query,
                                       [&](Key a, Key b) { return ascend ? a < b : b < a; });
      expected.push_back(at != keys.end() && *at == query ? at - keys.begin() : -1);
    }
    EXPECT_TRUE(index.find(near) == expected);

    const auto saved = index.serialize();
    Options on_cpu = tuned(tune);
    on_cpu.device = Device::cpu();
    EXPECT_TRUE(Index(keys, on_cpu).serialize() == saved);
    EXPECT_TRUE(Table::deserialize(saved.data(), saved.size(), options()).serialize() == saved);
    return index.encoding();
  }
};
INSTANTIATE_TEST_SUITE_P(On, Clustered, testing::Bool(), device_name);

TEST_P(Clustered, AThinnedBasisGetsASparseTrie) {
  const Keys keys = thinned(combinations(24, 12), 4);
  EXPECT_EQ(check_index(keys, Tune::products), Encoding::sparse_trie);
  EXPECT_EQ(check_index(reversed(keys), Tune::products), Encoding::sparse_trie);
  const auto few_ones = thinned(combinations<std::uint32_t>(30, 5), 2);
  EXPECT_NE(check_index(few_ones, Tune::random), Encoding::sorted);
}

TEST_P(Clustered, SkewedIdsGetARadixTree) {
  EXPECT_EQ(check_index(log_uniform(100'000), Tune::random), Encoding::radix_tree);
  EXPECT_EQ(check_index(log_uniform(100'000), Tune::products), Encoding::radix_tree);
  Keys with_outlier = sorted(shuffled(50'000));
  for (std::uint64_t& key : with_outlier) key >>= 24;
  with_outlier.push_back(~std::uint64_t{0});
  EXPECT_EQ(check_index(sorted(with_outlier), Tune::random), Encoding::radix_tree);
}

TEST_P(Clustered, ATreeSkipsTheBitsBetweenTwoFields) {
  const auto check_type = [](auto zero, int row_at) {
    using Key = decltype(zero);
    const auto edges = [](int at, Key shared) {
      std::mt19937_64 random(3);
      std::vector<Key> keys(40'000);
      for (Key& key : keys)
        key = Key(5000 + (random() >> (51 + random() % 10))) << at | shared | random() >> 44;
      return sorted(keys);
    };
    const auto reads = [](const std::vector<Key>& keys) {
      EXPECT_EQ(check_index(keys, Tune::random), Encoding::radix_tree);
      return Index(keys, tuned(Tune::random)).info().reads_per_lookup;
    };
    const double adjacent = reads(edges(20, 0));
    EXPECT_LT(reads(edges(row_at, 0)), adjacent + 0.25);
    EXPECT_LT(reads(edges(row_at, Key{0x2d5} << 21)), adjacent + 0.25);
    EXPECT_LT(reads(reversed(edges(row_at, 0))), adjacent + 0.25);
  };
  check_type(std::uint64_t{}, 32);
  check_type(std::int64_t{}, 47);
  check_type(Wide{}, 64);
}

TEST_P(Clustered, UniformKeysKeepTheirBuckets) {
  EXPECT_EQ(check_index(sorted(shuffled(100'000)), Tune::random), Encoding::sorted);
  EXPECT_EQ(check_index(sorted(shuffled<int>(100'000)), Tune::random), Encoding::sorted);
}

TEST_P(Clustered, KeysMayBeSignedWideOrDescending) {
  const auto check_type = [](auto zero) {
    using Key = decltype(zero);
    const auto skewed = log_uniform<Key>(20'000);
    EXPECT_NE(check_index(skewed, Tune::random), Encoding::sorted);
    EXPECT_NE(check_index(reversed(skewed), Tune::random), Encoding::sorted);
    const auto runs = runs_from(shuffled<Key>(9), 3000);
    EXPECT_EQ(check_index(runs, Tune::products), Encoding::sparse_trie);
    EXPECT_EQ(check_index(reversed(runs), Tune::products), Encoding::sparse_trie);
  };
  check_type(std::int32_t{});
  check_type(std::int64_t{});
  check_type(Wide{});
  check_type(__int128_t{});
}

TEST_P(Clustered, GapsOfEverySizeAgreeWithASearch) {
  std::mt19937_64 random(5);
  int in_new_encodings = 0;
  constexpr int kRounds = 60;
  for (int round = 0; round < kRounds; ++round) {
    // The sizes of the gaps change at random, so that leaves of every width lie side by side.
    const unsigned most_bits = 4 + random() % 48;
    const unsigned steadiness = 1 + random() % 40;
    Keys keys{random() >> (1 + random() % 63)};
    for (unsigned bits = 0; keys.size() < 1024 + 37U * round;) {
      if (random() % steadiness == 0) bits = random() % most_bits;
      keys.push_back(keys.back() + 1 + random() % (1ULL << bits));
    }
    SCOPED_TRACE(round);
    in_new_encodings += check_index(keys, Tune(round % 2)) != Encoding::sorted ? 1 : 0;
  }
  EXPECT_GT(in_new_encodings, kRounds / 2);
}

TEST_P(Clustered, PiecesAndChunksGiveTheSameBytes) {
  for (const Keys& keys : {log_uniform(3'000'000), runs_from(shuffled(30), 100'000)}) {
    const Index whole(keys, tuned(Tune::products));
    EXPECT_EQ(whole.info().format_version, 2U);
    const Options little = tuned(Tune::products, frugal(Layout::sorted));
    EXPECT_TRUE(Index(keys, little).serialize() == whole.serialize());
    IndexBuilder<std::uint64_t> builder(little);
    constexpr std::ptrdiff_t kChunk = 700'001;
    for (auto at = keys.begin(); at != keys.end();) {
      const auto end = at + std::min(kChunk, keys.end() - at);
      builder.add(Keys(std::exchange(at, end), end));
    }
    EXPECT_TRUE(builder.finish().serialize() == whole.serialize());
  }
}

TEST_P(Clustered, AMapHasItsValues) {
  for (const Keys& keys : {log_uniform(5000), runs_from(shuffled(3), 2000)}) {
    const auto values = shuffled<std::uint32_t>(keys.size());
    const FrozenMap map(keys, values, tuned(Tune::products));
    EXPECT_EQ(map.info().format_version, 2U);
    EXPECT_TRUE(map.get(keys, 0) == values);
    EXPECT_TRUE(map.get(Keys{keys.back() + 1}, 7) == std::vector<std::uint32_t>{7});
  }
}

TEST_P(Clustered, ACallerOfFormat1GetsNothingNewer) {
  const Keys keys = log_uniform(5000);
  Options old = options();
  old.format = 1;
  const Index index(keys, old);
  EXPECT_EQ(index.encoding(), Encoding::sorted);
  EXPECT_EQ(index.info().format_version, 1U);
  EXPECT_TRUE(index.find(keys) == counting(keys.size()));

  const auto newer = Index(keys, options()).serialize();
  EXPECT_TRUE(fails(KEYLINK_BAD_TABLE, {"in format 2", "asks for format 1"},
                    [&] { Table::deserialize(newer.data(), newer.size(), old); }));
  keylink_table* table = nullptr;
  EXPECT_EQ(keylink_load_buffer(newer.data(), newer.size(), nullptr, &table), KEYLINK_BAD_TABLE);
}

TEST(Format, TheEnvironmentLowersIt) {
  const Keys keys = log_uniform(5000);
  setenv("KEYLINK_FORMAT", "1", 1);
  EXPECT_EQ(Index(keys).encoding(), Encoding::sorted);
  setenv("KEYLINK_FORMAT", "one", 1);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"KEYLINK_FORMAT is \"one\""}, [&] { Index{keys}; }));
  unsetenv("KEYLINK_FORMAT");
  EXPECT_EQ(Index(keys).encoding(), Encoding::radix_tree);
}

}  // namespace
}  // namespace keylink::test
