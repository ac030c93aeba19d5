#include <map>
#include <random>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Factorize);

template <class Key>
void compare_with_map(const std::vector<Key>& pool, std::size_t count, const Options& options) {
  std::mt19937_64 random(count);
  std::map<Key, int> seen;
  std::vector<Key> keys;
  std::vector<Key> distinct;
  std::vector<int> expected;
  for (std::size_t i = 0; i < count; ++i) {
    keys.push_back(pool[random() % pool.size()]);
    const auto [entry, is_new] = seen.emplace(keys.back(), int(seen.size()));
    if (is_new) distinct.push_back(keys.back());
    expected.push_back(entry->second);
  }
  std::vector<int> codes(count);
  const auto index = factorize(keys, codes, options);
  EXPECT_TRUE(codes == expected);
  EXPECT_TRUE(all_keys<Key>(index) == distinct);
  EXPECT_TRUE(index.find(keys) == Positions(expected.begin(), expected.end()));
}

TEST_P(Factorize, NumbersKeysInOrderOfFirstAppearance) {
  compare_with_map(Keys{1}, 0, options());
  compare_with_map(Keys{~0ULL}, 100'000, options());
  compare_with_map(shuffled<std::int8_t>(200), 1000, options());
  compare_with_map(shuffled(50'000), 500'000, frugal());
  compare_with_map(shuffled<Wide>(3000), 10'000, options());
  compare_with_map<std::array<short, 3>>({{1, 2, 3}, {1, 2, 4}, {0, 0, 0}}, 100, options());
}

TEST_P(Factorize, WritesCodesOnTheDevice) {
  const Array<std::int64_t> codes(4, device());
  EXPECT_EQ(factorize(put(Keys{9, 4, 9, 6}), codes).device(), device());
  EXPECT_EQ(fetch(codes), (Positions{0, 1, 0, 2}));
}

}  // namespace
}  // namespace keylink::test
