#include <cstddef>

#include <keylink/device/lookup.hpp>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

const Keys kKeys{4, 1, 2};

testing::AssertionResult build_fails(keylink_status status, const char* phrase,
                                     const keylink_array* keys,
                                     const keylink_options* options = nullptr) {
  keylink_table* table = nullptr;
  auto result =
      fails(status, {phrase}, [&] { check(keylink_build(keys, nullptr, options, &table)); });
  EXPECT_EQ(table, nullptr);
  return result;
}

TEST(CApi, RefusesBadArrays) {
  const auto changed = [](auto change) {
    keylink_array keys = span(kKeys).array();
    change(keys);
    return keys;
  };
  const std::tuple<keylink_status, const char*, keylink_array> cases[] = {
      {KEYLINK_TYPE_ERROR, "floats", changed([](auto& a) { a.dtype.kind = KEYLINK_FLOAT; })},
      {KEYLINK_TYPE_ERROR, "unknown kind", changed([](auto& a) { a.dtype.kind = 0; })},
      {KEYLINK_TYPE_ERROR, "3 bytes", changed([](auto& a) { a.dtype.bytes = 3; })},
      {KEYLINK_TYPE_ERROR, "1 to 65536", changed([](auto& a) { a.dtype.lanes = 9000; })},
      {KEYLINK_INVALID_ARGUMENT, "-1", changed([](auto& a) { a.count = -1; })},
      {KEYLINK_INVALID_ARGUMENT, "NULL", changed([](auto& a) { a.data = nullptr; })},
      {KEYLINK_INVALID_ARGUMENT, "device", changed([](auto& a) { a.device = Device(); })},
      {KEYLINK_CUDA_ERROR, "cuda:99", changed([](auto& a) { a.device = Device::cuda(99); })},
      {KEYLINK_UNSUITABLE_LAYOUT, "2^32 buckets", changed([](auto& a) {
         a.count = std::int64_t{1} << 39;
         a.stride = 0;
         a.dtype.lanes = 1;
       })}};
  for (const auto& [status, phrase, keys] : cases) EXPECT_TRUE(build_fails(status, phrase, &keys));
  EXPECT_TRUE(build_fails(KEYLINK_INVALID_ARGUMENT, "NULL", nullptr));
}

TEST(CApi, RefusesFloatQueries) {
  const Index index(kKeys);
  const std::vector<double> queries{4};
  Positions found(1);
  const keylink_array in = span(queries).array();
  const keylink_array out = span(found).array();
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"float64"},
                    [&] { check(keylink_find(index.handle(), &in, &out, nullptr)); }));
}

TEST(CApi, StructsCanGrow) {
  const keylink_array keys = span(kKeys).array();
  struct {
    keylink_options options;
    std::uint64_t future;
  } newer{};
  EXPECT_TRUE(build_fails(KEYLINK_INVALID_ARGUMENT, "size is 0", &keys, &newer.options));
  newer.options.size = sizeof newer;
  newer.future = 1;
  EXPECT_TRUE(build_fails(KEYLINK_INVALID_ARGUMENT, "lacks", &keys, &newer.options));

  // An older caller's struct ends before `layout`, so what lies there is not read.
  newer.options.size = offsetof(keylink_options, layout);
  newer.options.layout = 99;
  keylink_table* table = nullptr;
  ASSERT_EQ(keylink_build(&keys, nullptr, &newer.options, &table), KEYLINK_OK);
  const Table owner(table);
  keylink_info info{};
  info.size = offsetof(keylink_info, bytes);
  ASSERT_EQ(keylink_get_info(table, &info), KEYLINK_OK);
  EXPECT_EQ(info.count, 3);
  EXPECT_EQ(info.bytes, 0U);
}

TEST(Abi, LayoutsArePinned) {
  EXPECT_EQ(sizeof(keylink_view), 128U);
  EXPECT_EQ(sizeof(IndexView<int>), 128U);
  EXPECT_EQ(sizeof(keylink_array), 40U);
  EXPECT_EQ(offsetof(keylink_options, layout), 72U);
  EXPECT_EQ(offsetof(keylink_options, row_functions), 104U);
  EXPECT_EQ(offsetof(keylink_info, format_version), 96U);
  EXPECT_EQ(sizeof(device::Common), 48U);
  EXPECT_EQ(offsetof(device::Hashed, payload_bits), 84U);
  EXPECT_EQ(offsetof(device::Trie, last_mask), 96U);
  EXPECT_EQ(offsetof(device::Sorted, kept), 116U);
}

TEST(Abi, HashesArePinned) {
  // SplitMix64's first output from seed 0.
  EXPECT_EQ(device::mix(0x9e3779b97f4a7c15), 0xe220a8397b1dcdafULL);
  EXPECT_EQ(device::hash32(1, 0), 0x688990c0688990c0ULL);
  const char row[] = "twelve bytes";
  EXPECT_EQ((device::Row{row, 12, 0}.hash(1)), 0x920eedd0107db615ULL);
}

}  // namespace
}  // namespace keylink::test
