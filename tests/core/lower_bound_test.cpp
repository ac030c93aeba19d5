#include <set>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(LowerBound);

/// Asks for each key, its neighbours and far integers, as `Query`, which holds every key.
template <class Query, class Key>
Encoding compare_with_search(const std::vector<Key>& keys, const Options& options) {
  const Index index(keys, options);
  std::vector<Query> queries;
  for (unsigned bit = 0; bit < 8 * sizeof(Query); ++bit) {
    queries.push_back(Query(Wide{1} << bit));
    queries.push_back(Query(~(Wide{1} << bit)));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto key = Wide(keys[i]);
    for (const Wide query : {key, key + 1, key - 1, key ^ Wide{1} << i % (8 * sizeof(Query))})
      queries.push_back(Query(query));
  }
  const bool descend = keys.size() > 1 && keys[1] < keys[0];
  Positions expected;
  for (const Query query : queries) {
    const auto before = [&](Key key) { return descend ? query < Query(key) : Query(key) < query; };
    expected.push_back(std::partition_point(keys.begin(), keys.end(), before) - keys.begin());
  }
  Positions found(queries.size());
  index.lower_bound(queries, found);
  EXPECT_TRUE(found == expected) << to_string(index.encoding()) << ", " << keys.size() << " keys";
  if (!options.device.is_cuda()) {
    EXPECT_EQ(index.view().lower_bound(queries.back()), expected.back());
  }
  return index.encoding();
}

template <class Key, class Query>
void compare_every_encoding(Options options) {
  std::set<Encoding> seen;
  for (const auto& keys : {std::vector<Key>{}, std::vector<Key>{7}, log_uniform<Key>(3000),
                           runs_from(shuffled<Key>(1), 3000), runs_from(shuffled<Key>(5), 600),
                           sorted(shuffled<Key>(300))}) {
    for (int variant = 0; variant < 4; ++variant) {
      options.layout = variant == 0 ? Layout::trie : Layout::sorted;
      options.format = variant == 1 ? 1 : 2;
      options.tune = variant == 2 ? Tune::products : Tune::random;
      seen.insert(compare_with_search<Query>(keys, options));
      compare_with_search<Query>(reversed(keys), options);
    }
  }
  EXPECT_EQ(seen.size(), 4U);
}

TEST_P(LowerBound, AgreesWithABinarySearch) {
  compare_every_encoding<std::int32_t, std::int64_t>(options());
  compare_every_encoding<std::int64_t, __int128_t>(options());
  compare_every_encoding<std::uint64_t, __int128_t>(options());
  compare_every_encoding<__int128_t, __int128_t>(options());
  compare_every_encoding<Wide, Wide>(options());
}

TEST_P(LowerBound, NeedsOrderedKeys) {
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"hashed"}, [] {
    Index(Keys{5, 1, 3}, options()).lower_bound(2);
  }));
}

}  // namespace
}  // namespace keylink::test
