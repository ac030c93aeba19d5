#include <random>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Rules);

using Numbers = Rule::Numbers;

Rule with_ones(int sites, int ones) { return Rule(sites).sum(1, Sum::equals(ones)); }

/// 1 on the `count` sites from `first`, times their place among those if `by_place`.
Numbers charges_on(int sites, int first, int count, bool by_place) {
  Numbers charges(sites);
  for (int place = 0; place < count; ++place) charges[first + place] = by_place ? place : 1;
  return charges;
}

Rule with_moment(int sites, int ones, Sum moment) {
  return with_ones(sites, ones).sum(charges_on(sites, 0, sites, true), moment);
}

Rule without_neighbours(int sites) {
  Rule rule(sites);
  for (int site = 0; site < sites; ++site) rule = rule.forbid({{site, 1}, {(site + 1) % sites, 1}});
  return rule;
}

TEST_P(Rules, HaveTheirKnownCountsAndMiddleKeys) {
  const auto expect = [](const Rule& rule, std::int64_t count, Wide middle) {
    SCOPED_TRACE(count);
    EXPECT_TRUE(rule.count() == Wide(count));
    const Index<Wide> index(rule, options());
    ASSERT_EQ(index.size(), count);
    EXPECT_TRUE(index.key_at(count / 2) == middle);
    EXPECT_EQ(index.find(middle), count / 2);
  };
  expect(with_moment(18, 6, Sum::equals(3).mod(18)), 1038, 0x1204b);
  expect(with_moment(19, 7, Sum::equals(63)), 1656, 0x28992);
  Numbers within_halves = charges_on(20, 0, 10, true);
  std::copy_n(within_halves.begin(), 10, within_halves.begin() + 10);
  expect(with_ones(20, 10)
             .sum(charges_on(20, 0, 10, false), Sum::equals(5))
             .sum(within_halves, Sum::equals(0).mod(10)),
         6352, 0x83c3e);
  expect(Rule(8, 9, 4).sum(1, Sum::equals(8)), 6435, 0x10020140);
  expect(without_neighbours(20), 15'127, 0x42492);
  expect(with_moment(42, 14, Sum::equals(7).mod(42)), 1'258'579'654, 0x118644e4811);
  expect(with_moment(46, 16, Sum::equals(360)), 9'020'077'206, 0x127016464096);
  expect(with_ones(128, 7), 94'525'795'200, Wide{0x10000004000041} << 64 | 0x0120040000000000);

  EXPECT_TRUE(with_ones(54, 27).count() == 1'946'939'425'648'112);
  EXPECT_TRUE(without_neighbours(100).count() ==
              Wide{792'070'839'848} * 1'000'000'000 + 372'253'127);
  EXPECT_EQ(Rule(128).info().count[2], 1U);
}

/// A random rule, and the keys that meet it, found by trying them all.
class Draw {
 public:
  explicit Draw(std::mt19937_64& random) : random_(random) {
    // Some sites have spare bits, so that keys are wide and a site may straddle bit 64.
    const bool wide = below(3) == 0;
    for (std::int64_t count = 1, sites = 1 + below(12); sites != 0 && count < 20'000; --sites) {
      values_.push_back(below(2) == 0 ? 2 : 1 + below(6));
      bits_.push_back((values_.back() > 4   ? 3
                       : values_.back() > 2 ? 2
                                            : 1) +
                      (wide ? below(8) : 0));
      count *= values_.back();
    }
  }

  struct Set {
    Rule rule;
    std::vector<Numbers> members;  // the value of each site
  };

  Set conjunction() {
    Set set{Rule(values_, bits_), {Numbers{}}};
    for (const std::int64_t values : values_) {
      std::vector<Numbers> longer;
      for (std::int64_t value = 0; value < values; ++value) {
        for (const Numbers& member : set.members) longer.emplace_back(member).push_back(value);
      }
      set.members = longer;
    }
    for (auto conditions = below(4); conditions != 0; --conditions) {
      below(3) == 0 ? forbid(set) : sum(set);
    }
    return set;
  }

  std::vector<Wide> keys_of(const Set& set) const {
    std::vector<Wide> keys;
    for (const Numbers& member : set.members) {
      Wide& key = keys.emplace_back();
      for (std::size_t site = member.size(); site-- != 0;) key = key << bits_[site] | member[site];
    }
    return keys;
  }

 private:
  std::int64_t below(std::size_t limit) { return std::int64_t(random_() % limit); }

  template <class Predicate>
  static void drop(Set& set, const Predicate& fails) {
    auto& members = set.members;
    members.erase(std::remove_if(members.begin(), members.end(), fails), members.end());
  }

  void forbid(Set& set) {
    std::map<std::int64_t, std::int64_t> pattern;
    for (auto more = below(3); more >= 0; --more) {
      const std::int64_t site = below(values_.size());
      pattern[site] = below(values_[site]);
    }
    set.rule = set.rule.forbid(pattern);
    drop(set, [&](const Numbers& member) {
      return std::all_of(pattern.begin(), pattern.end(),
                         [&](auto part) { return member[part.first] == part.second; });
    });
  }

  void sum(Set& set) {
    const bool by_table = below(2) == 0;
    Numbers charges;
    std::vector<Numbers> table(values_.size());
    for (Numbers& row : table) {
      charges.push_back(below(9) - 4);
      for (std::int64_t value = 0; value < *std::max_element(values_.begin(), values_.end());
           ++value)
        row.push_back(by_table ? below(9) - 4 : charges.back() * value);
    }
    const std::int64_t least = below(9) - 5;
    const Sum target{least, least + below(2) * below(6), below(2) * (1 + below(7))};
    set.rule = by_table ? set.rule.sum(table, target) : set.rule.sum(charges, target);
    drop(set, [&](const Numbers& member) {
      std::int64_t total = 0;
      for (std::size_t site = 0; site < member.size(); ++site) total += table[site][member[site]];
      for (std::int64_t allowed = target.least; allowed <= target.most; ++allowed) {
        if (target.modulus == 0 ? total == allowed : (total - allowed) % target.modulus == 0)
          return false;
      }
      return true;
    });
  }

  std::mt19937_64& random_;
  Numbers values_, bits_;
};

TEST_P(Rules, GiveTheBytesOfTheirListedKeys) {
  std::mt19937_64 random(3);
  std::map<Layout, int> layouts;
  int empty = 0;
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    Draw draw(random);
    const auto first = draw.conjunction();
    Rule rule = first.rule;
    std::vector<Wide> keys = draw.keys_of(first);
    if (round % 3 == 0) {
      const auto second = draw.conjunction();
      rule = rule | second.rule;
      for (const Wide key : draw.keys_of(second)) keys.push_back(key);
    }
    keys = sorted(keys);
    ASSERT_TRUE(rule.count() == keys.size());
    empty += int(keys.empty());
    const auto same_bytes = [&](auto zero, Layout layout) {
      using Key = decltype(zero);
      const Index<Key> index(rule, options(layout));
      ++layouts[index.layout()];
      return index.serialize() ==
             Index(std::vector<Key>(keys.begin(), keys.end()), options(layout)).serialize();
    };
    const auto layout = round % 5 == 0   ? Layout::sorted
                        : round % 5 == 1 ? Layout::trie
                                         : Layout::automatic;
    EXPECT_TRUE(rule.info().bits > 63 ? same_bytes(Wide{}, layout)
                : round % 2 == 0      ? same_bytes(std::uint64_t{}, layout)
                                      : same_bytes(std::int64_t{}, layout));
  }
  EXPECT_TRUE(empty > 3 && empty < 60) << empty;
  EXPECT_GT(layouts[Layout::trie], 40);
}

TEST_P(Rules, ALargeSectorHasTheBytesOfItsListedKeys) {
  Options tuned = options();
  tuned.tune = Tune::products;
  const auto keys = combinations<std::uint32_t>(24, 12);
  for (const Options& each : {options(), tuned}) {
    EXPECT_TRUE(Index<std::uint32_t>(with_ones(24, 12), each).serialize() ==
                Index(keys, each).serialize());
  }
}

TEST_P(Rules, ATrieCountsOver2To32KeysUnderOneEntry) {
  // Two runs of 2^36 keys, which no root of 24 bits splits finely enough.
  const Rule rule = Rule(64).sum(charges_on(64, 36, 27, false), Sum::equals(0));
  const Index index(rule, options());
  EXPECT_EQ(index.info().format_version, 2U);
  const auto saved = index.serialize();
  const Index<std::uint64_t> loaded(Table::deserialize(saved.data(), saved.size(), options()));
  Keys keys;
  Positions positions;
  for (const std::uint64_t bits : shuffled(1000)) {
    positions.push_back(std::int64_t(bits >> 27));
    keys.push_back((bits >> 63 << 63) | (bits << 1 >> 28));
  }
  EXPECT_TRUE(loaded.find(keys) == positions);
  Keys found(keys.size());
  loaded.key_at(positions, found);
  EXPECT_TRUE(found == keys);
  EXPECT_EQ(loaded.find(1ULL << 40), -1);
  EXPECT_EQ(loaded.lower_bound(1ULL << 40), 1LL << 36);

  Options old = options();
  old.format = 1;
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"in format 1"}, [&] { Index(rule, old); }));
}

TEST(Rule, RefusesWithTheCause) {
  const auto refuses = [](const char* phrase, const auto& call) {
    return fails(KEYLINK_INVALID_ARGUMENT, {phrase}, call);
  };
  EXPECT_TRUE(refuses("not 0", [] { Rule(0); }));
  EXPECT_TRUE(refuses("take 132 bits", [] { Rule(33, 9); }));
  EXPECT_TRUE(refuses("9 values need from 4", [] { Rule(8, 9, 3); }));
  EXPECT_TRUE(refuses("3 charges for 4 sites", [] { Rule(4).sum({1, 2, 3}, {}); }));
  EXPECT_TRUE(refuses("a site has 3 values", [] { Rule(2, 3).sum({{0, 1}, {0, 1}}, {}); }));
  EXPECT_TRUE(refuses("2^61", [] { Rule(4).sum(INT64_MAX, {}); }));
  EXPECT_TRUE(refuses("lesser end", [] { Rule(4).sum(1, Sum::between(3, 1)); }));
  EXPECT_TRUE(refuses("values 0 to 1, not 2", [] { Rule(4).forbid({{1, 2}}); }));
  EXPECT_TRUE(refuses("no sites", [] { Rule(4).forbid({}); }));
  EXPECT_TRUE(refuses("same sites", [] { Rule(4) | Rule(5); }));
  EXPECT_TRUE(refuses("1946939425648112 keys", [] { Index{with_ones(54, 27)}; }));
  EXPECT_TRUE(refuses("2^128 keys", [] { Index<Wide>{Rule(128)}; }));
  EXPECT_TRUE(fails(KEYLINK_OUT_OF_RANGE, {"no site 4"}, [] { Rule(4).forbid({{4, 0}}); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"32 bits", "int32"}, [] { Index<int>{Rule(32)}; }));

  Numbers unrelated;
  for (const std::uint64_t bits : shuffled(60)) unrelated.push_back(std::int64_t(bits >> 20));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT,
                    {"the sum that equals 5 mod 1000000007", "another order"},
                    [&] { Rule(60).sum(unrelated, Sum::equals(5).mod(1'000'000'007)); }));
}

TEST_P(Rules, AFilterStreamsTheKeysThatItKeeps) {
  const auto keep = [](Span<const std::uint64_t> chunk, Span<std::uint8_t> mask) {
    Keys keys(chunk.size());
    copy(chunk, keys);
    std::vector<std::uint8_t> flags;
    for (const std::uint64_t key : keys) flags.push_back(device::mix(key) % 5 == 0 ? 1 : 0);
    copy(flags, mask);
  };
  const Keys keys = combinations(20, 10);
  Positions done;
  Options watched;
  watched.progress = [&](std::int64_t so_far, std::int64_t total) {
    done.push_back(total - so_far);
    return true;
  };
  const auto kept = filter(Index(with_ones(20, 10), options()), keep, watched, 70'000);
  EXPECT_EQ(kept.device(), device());
  EXPECT_TRUE(kept.serialize() == Index(thinned(keys, 5)).serialize());
  EXPECT_EQ(done, (Positions{114'756, 44'756, 0}));
  const auto falling = filter(Index(reversed(keys), options()), keep, {}, 1000);
  EXPECT_TRUE(all_keys<std::uint64_t>(falling) == reversed(thinned(keys, 5)));
  EXPECT_TRUE(filter(Index(Keys{}, options()), keep).empty());
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"hashed"},
                    [&] { filter(Index(shuffled(9), options()), keep); }));
}

}  // namespace
}  // namespace keylink::test
