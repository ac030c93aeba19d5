// The limits of docs/limits.md. The arrays here claim far more items than they have, so a refusal
// that came only after the work would crash or never come.
#include "key_sets.hpp"
#include "subjects.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Limits);

const std::vector<char> kZeros(1 << 17);

keylink_array items(std::int64_t count, keylink_dtype type) {
  return {const_cast<char*>(kZeros.data()), count, 0, type, Device::cpu()};
}
keylink_dtype bytes(std::uint32_t count) { return {KEYLINK_BYTES, 0, 0, count}; }
constexpr keylink_dtype kInt64 = dtype_of<std::int64_t>();

TEST_P(Limits, ItemsInACall) {
  const keylink_array many = items(1LL << 40, kInt64);
  const auto refuses = [](const auto& call) {
    return fails(KEYLINK_INVALID_ARGUMENT, {"1099511627776", "0 to 1099511627775"}, call);
  };
  for (const Subject& subject : subjects(options(), true)) {
    if (subject.type == Subject::kFactorize) continue;  // it would make as many codes
    EXPECT_TRUE(refuses([&] { subject.make_in_c(many, many); })) << subject;
  }
  keylink_table* none = nullptr;
  EXPECT_TRUE(refuses([&] { check(keylink_factorize(&many, &many, nullptr, &none)); }));
  const Index index(Keys{1}, options());
  EXPECT_TRUE(refuses([&] { check(keylink_find(index.handle(), &many, &many, nullptr)); }));
}

TEST_P(Limits, KeysInAllChunks) {
  IndexBuilder<std::uint64_t> builder(options());
  const std::uint64_t key = 5;
  builder.add(repeated(key, 1));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"at most 1099511627775 keys"},
                    [&] { builder.add(repeated(key, (1ULL << 40) - 1)); }));
  EXPECT_EQ(builder.finish().size(), 1);
}

TEST_P(Limits, KeysInTheHashedLayout) {
  const std::uint64_t key = 5;
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"7800000000", "sort the keys"},
                    [&] { Index(repeated(key, 7'800'000'000), options(Layout::hashed)); }));
  const auto keys = repeated(key, 4'600'000'000);
  Options unpacked = options(Layout::hashed);
  unpacked.format = 1;
  EXPECT_TRUE(fails(KEYLINK_UNSUITABLE_LAYOUT, {"4600000000", "sort the keys"},
                    [&] { FrozenMap(keys, keys, unpacked); }));
}

TEST_P(Limits, PositionsIn32Bits) {
  const MultiMap map(Keys{1}, Keys{1}, options());
  const std::uint64_t key = 5;
  std::vector<std::int32_t> positions(1);
  Keys values(1);
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"int32", "2147483649", "use int64"},
                    [&] { map.retrieve(repeated(key, (1ULL << 31) + 1), positions, values); }));
}

TEST_P(Limits, WidthOfKeysAndValues) {
  for (const Subject& subject : subjects(options(), true)) {
    if (subject.needs_order()) continue;
    SCOPED_TRACE(subject);
    const auto make = [&](keylink_dtype key, keylink_dtype value) {
      return subject.make_in_c(items(1, key), items(1, value)).info();
    };
    const std::uint32_t most = subject.is_mutable() ? 16 : 65536;
    EXPECT_EQ(make(bytes(most), kInt64).key_type.bytes, most);
    EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"keys", std::to_string(most + 1), std::to_string(most)},
                      [&] { make(bytes(most + 1), kInt64); }));
    EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"keys", "0 bytes"}, [&] { make(bytes(0), kInt64); }));
    if (subject.type == Subject::kHashMap) {
      for (const std::uint32_t width : {2, 6, 16}) {
        EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"values", "4 or 8 bytes"},
                          [&] { make(kInt64, bytes(width)); }));
      }
    } else if (subject.takes_values()) {
      EXPECT_EQ(make(kInt64, bytes(most)).value_type.bytes, most);
      EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"values", "65537", "65536"},
                        [&] { make(kInt64, bytes(most + 1)); }));
    }
  }
}

TEST_P(Limits, Capacity) {
  // 32 bytes for each unit make just under 128 GiB.
  constexpr std::int64_t kMost = (1LL << 32) - 2048;
  std::size_t needed = 0;
  check(keylink_view_over(nullptr, kInt64, kInt64, kMost, nullptr, nullptr, &needed));
  EXPECT_NEAR(double(needed), 0x1p37, 1e5);

  using Map = HashMap<std::int64_t, std::int64_t>;
  Map map(4, options());
  for (const std::int64_t capacity : {kMost + 1, std::int64_t{-1}, INT64_MAX}) {
    const auto refuses = [&](const auto& call) {
      return fails(KEYLINK_INVALID_ARGUMENT,
                   {"is " + std::to_string(capacity), "0 to " + std::to_string(kMost)}, call);
    };
    EXPECT_TRUE(refuses([&] { Map(capacity, options()); }));
    EXPECT_TRUE(refuses([&] { map.reserve(capacity); }));
    if (capacity < 0) continue;  // to rehash, that means the present capacity
    EXPECT_TRUE(refuses([&] { map.rehash(capacity); }));
  }
  EXPECT_EQ(map.capacity(), 4);

  EXPECT_TRUE(
      fails(KEYLINK_INVALID_ARGUMENT, {"0 to 17179860992"}, [&] { HashSet<int>(-1, options()); }));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"0 to 8589930496"},
                    [&] { HashMap<int, int>(-1, options()); }));
  EXPECT_TRUE(
      fails(KEYLINK_INVALID_ARGUMENT, {"0 to 2147482624"}, [&] { HashSet<Wide>(-1, options()); }));
}

TEST_P(Limits, GrowthFactor) {
  HashSet<int> set(4, options());
  for (const double factor : {1.0, -2.0, 1e9, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_TRUE(
        fails(KEYLINK_INVALID_ARGUMENT, {"between 1 and 1e9"}, [&] { set.set_growth(factor); }));
  }
}

TEST_P(Limits, Precision) {
  for (const int precision : {3, 19}) {
    EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"is " + std::to_string(precision), "4 to 18"},
                      [&] { DistinctCounter<>(precision, options()); }));
  }
}

TEST_P(Limits, ScratchAndLevels) {
  Options few = frugal();
  --few.scratch_bytes;
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"16777215", "at least 16777216"},
                    [&] { Index(Keys{1}, few); }));
  Options deep = options();
  deep.strides.assign(17, 1);
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"at most 16"}, [&] { Index(Keys{1}, deep); }));
  deep.strides = {3, 0, 2};
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"none is 0"}, [&] { Index(Keys{1, 200}, deep); }));
}

}  // namespace
}  // namespace keylink::test
