#include <complex>
#include <cstring>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Map);

template <std::size_t Bytes>
using Blob = std::array<std::uint8_t, Bytes>;

template <class Key, class Value>
void check_values(std::size_t count, const Options& options) {
  SCOPED_TRACE(testing::Message() << count << " of " << sizeof(Key) << " to " << sizeof(Value)
                                  << " bytes");
  std::vector<Key> keys = shuffled<Key>(count);
  if (options.layout != Layout::hashed) keys = sorted(keys);
  const Keys noise = shuffled((count + 1) * sizeof(Value) / 8 + 1);
  std::vector<Value> values(count + 1);
  std::memcpy(values.data(), noise.data(), values.size() * sizeof(Value));
  const FrozenMap map(keys, host_span(values.data(), count), options);
  keys.push_back(shuffled<Key>(1, count)[0]);
  EXPECT_TRUE(map.get(keys, values.back()) == values);
  if (map.device().is_cuda()) return;
  EXPECT_TRUE(map.view().get(keys.front(), values.back()) == values.front());
  EXPECT_TRUE(map.view().get(keys.back(), values.back()) == values.back());
}

template <class Key>
void check_value_sizes(std::size_t count, const Options& options) {
  check_values<Key, Blob<1>>(count, options);
  check_values<Key, Blob<3>>(count, options);
  check_values<Key, std::uint32_t>(count, options);
  check_values<Key, Blob<6>>(count, options);
  check_values<Key, std::uint64_t>(count, options);
  check_values<Key, std::array<std::uint32_t, 3>>(count, options);
  check_values<Key, Blob<601>>(count / 20, options);
}

TEST_P(Map, HoldsValuesOfAnySize) {
  for (const auto& [layout, count] : {std::pair{Layout::hashed, 1},
                                      {Layout::hashed, 40'000},
                                      {Layout::sorted, 1000},
                                      {Layout::trie, 100}}) {
    check_value_sizes<std::uint32_t>(count, options(layout));
    check_value_sizes<std::uint64_t>(count, options(layout));
    check_value_sizes<Wide>(count, options(layout));
  }
}

TEST_P(Map, CarriesValuesThroughManyPasses) {
  check_values<std::uint64_t, std::uint64_t>(900'000, frugal(Layout::hashed));
}

TEST_P(Map, KeepsSmallValuesInTheSlot) {
  const FrozenMap map(put(Keys{0, ~0ULL, 1}), Keys{~0ULL, 0, 5});
  EXPECT_TRUE(map.contains(~0ULL));
  EXPECT_EQ(map.info().reads_per_lookup, 1);
}

TEST_P(Map, RefusesAnOutputOfAnotherType) {
  const FrozenMap map(Keys{1}, std::vector<std::complex<double>>{{1, 2}}, options());
  EXPECT_EQ(map.get(1, {}), std::complex<double>(1, 2));
  std::vector<double> out(1);
  EXPECT_TRUE(
      fails(KEYLINK_TYPE_ERROR, {"float64", "complex128"}, [&] { map.get(Keys{1}, {}, out); }));
}

}  // namespace
}  // namespace keylink::test
