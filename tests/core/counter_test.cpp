#include <cmath>
#include <numeric>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Counter);

/// The root mean square of the relative error, in units of 1.04 / sqrt(registers).
double scaled_error(int precision, std::size_t count, int runs, const Options& options) {
  DistinctCounter<> counter(precision, options);
  Keys keys(count);
  double squares = 0;
  for (int run = 0; run < runs; ++run) {
    std::iota(keys.begin(), keys.end(), run * count);
    if (run % 2 == 1)
      std::transform(keys.begin(), keys.end(), keys.begin(),
                     [](auto key) { return device::mix(key); });
    counter.clear();
    counter.add(keys);
    squares += std::pow(counter.estimate() / double(count) - 1, 2);
  }
  return std::sqrt(squares / runs * (1 << precision)) / 1.04;
}

TEST_P(Counter, ErrorIsWithinItsBoundAtEverySize) {
  EXPECT_EQ(DistinctCounter<>(14, options()).estimate(), 0);
  for (const int precision : {6, 10, 14}) {
    for (const std::size_t count : {1, 10, 300, 3000, 40'000}) {
      EXPECT_LT(scaled_error(precision, count, 200, options()), 1.2) << precision << ", " << count;
    }
  }
  EXPECT_LT(scaled_error(18, 1'000'000, 40, options()), 1.2);
  EXPECT_LT(scaled_error(14, 10'000'000, 30, options()), 1.2);
}

TEST_P(Counter, SketchesDependOnlyOnTheValues) {
  const auto keys = shuffled<std::int32_t>(3'000'001);
  for (const int precision : {4, 14, 18}) {
    DistinctCounter<> reference(precision);
    reference.add(std::vector<__int128_t>(keys.begin(), keys.end()));
    DistinctCounter<> narrow(precision, options());
    narrow.add(put(keys));
    EXPECT_TRUE(narrow.serialize() == reference.serialize());

    DistinctCounter<> merged(precision, options());
    DistinctCounter<> rest(precision);
    merged.add(put(Positions(keys.begin(), keys.begin() + 2'000'000)));
    merged.add(Keys{});
    rest.add(Positions(keys.begin() + 1'500'000, keys.end()));
    merged.merge(rest);
    EXPECT_TRUE(merged.serialize() == reference.serialize());
  }
}

TEST_P(Counter, TellsApartIntegersWithEqualBits) {
  DistinctCounter<> counter(14, options());
  counter.add(std::vector<__int128_t>{-1, -(__int128_t{1} << 100)});
  counter.add(std::vector<Wide>{~Wide{0}, -(Wide{1} << 100)});
  counter.add(Keys{~std::uint64_t{0}});
  EXPECT_EQ(std::round(counter.estimate()), 5);
}

TEST_P(Counter, RefusesBadInputAndChangesNothing) {
  DistinctCounter<> counter(12, options());
  DistinctCounter<> other(13);
  other.add(Keys{1});
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"precision 13", "precision 12"},
                    [&] { counter.merge(other); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"floats"}, [&] { counter.add(std::vector{1.5}); }));
  EXPECT_EQ(counter.estimate(), 0);
}

TEST(CounterBias, IsAbsentWithFewRegistersAtEverySize) {
  constexpr int kRuns = 10'000;
  for (const int precision : {4, 5}) {
    for (const std::size_t count : {4, 30, 500}) {
      DistinctCounter<> counter(precision);
      double sum = 0;
      for (int run = 0; run < kRuns; ++run) {
        counter.clear();
        counter.add(shuffled(count, run * count));
        sum += counter.estimate();
      }
      // The mean's standard error is under 0.3%.
      EXPECT_NEAR(sum / kRuns / double(count), 1, 0.01) << precision << ", " << count;
    }
  }
}

}  // namespace
}  // namespace keylink::test
