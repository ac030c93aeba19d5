#include <cstddef>

#include "sample_tables.hpp"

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
      {KEYLINK_TYPE_ERROR, "unknown kind", changed([](auto& a) { a.dtype.kind = 0; })},
      {KEYLINK_TYPE_ERROR, "3 bytes", changed([](auto& a) { a.dtype.bytes = 3; })},
      {KEYLINK_INVALID_ARGUMENT, "-1", changed([](auto& a) { a.count = -1; })},
      {KEYLINK_INVALID_ARGUMENT, "NULL", changed([](auto& a) { a.data = nullptr; })},
      {KEYLINK_INVALID_ARGUMENT, "device", changed([](auto& a) { a.device = Device(); })},
      {KEYLINK_CUDA_ERROR, "cuda:99", changed([](auto& a) { a.device = Device::cuda(99); })}};
  for (const auto& [status, phrase, keys] : cases) EXPECT_TRUE(build_fails(status, phrase, &keys));
  EXPECT_TRUE(build_fails(KEYLINK_INVALID_ARGUMENT, "NULL", nullptr));
}

TEST(CApi, RefusesNoTableAndATableOfAnotherKind) {
  const keylink_array none = host_span(kKeys.data(), 0).array();
  const keylink_batch batch = Batch().with(none);
  keylink_statistics statistics{};
  statistics.size = sizeof statistics;
  keylink_table* made = nullptr;
  std::int64_t count = 0;
  std::int32_t flag = 0;
  double estimate = 0;
  using T = keylink_table*;
  const std::string slots = "HashSet HashMap";
  const std::string immutable = "Index FrozenMap MultiMap ", builder = "MultiMapBuilder ";
  // Each call, after the kinds that it takes.
  const std::pair<std::string, std::function<keylink_status(T)>> calls[] = {
      {"Index", [&](T t) { return keylink_find(t, &none, &none, nullptr); }},
      {"FrozenMap HashMap", [&](T t) { return keylink_get(t, &none, nullptr, &none, nullptr); }},
      {immutable, [&](T t) { return keylink_key_at(t, &none, &none, nullptr); }},
      {immutable + slots, [&](T t) { return keylink_contains(t, &none, &none, nullptr); }},
      {immutable + slots + builder, [&](T t) { return keylink_size(t, &count, nullptr); }},
      {slots, [&](T t) { return keylink_set_growth(t, 2, 0); }},
      {slots, [&](T t) { return keylink_update(t, KEYLINK_OP_INSERT, &batch); }},
      {slots, [&](T t) { return keylink_erase(t, &batch); }},
      {slots, [&](T t) { return keylink_lookup(t, &batch); }},
      {slots, [&](T t) { return keylink_items(t, nullptr, nullptr, &count, nullptr); }},
      {slots, [&](T t) { return keylink_was_full(t, &flag, nullptr); }},
      {slots, [&](T t) { return keylink_reserve(t, 1, nullptr); }},
      {slots, [&](T t) { return keylink_rehash(t, 1, nullptr); }},
      {slots, [&](T t) { return keylink_get_statistics(t, &statistics, nullptr); }},
      {slots, [&](T t) { return keylink_freeze(t, nullptr, &made); }},
      {slots + builder + "DistinctCounter", [&](T t) { return keylink_clear(t, nullptr); }},
      {slots + "DistinctCounter", [&](T t) { return keylink_merge(t, t, 0, nullptr); }},
      {"MultiMap", [&](T t) { return keylink_multimap_count(t, &none, &none, nullptr); }},
      {"MultiMap", [&](T t) { return keylink_multimap_retrieve(t, &none, {}, &count, nullptr); }},
      {builder, [&](T t) { return keylink_multimap_builder_finish(t, nullptr, nullptr, &made); }},
      {"DistinctCounter", [&](T t) { return keylink_counter_add(t, &none, nullptr); }},
      {"DistinctCounter", [&](T t) { return keylink_counter_estimate(t, &estimate, nullptr); }}};
  const auto samples = sample_tables(Device::cpu());
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"NULL"}, [&] { check(call.second(nullptr)); }));
    for (const SampleTable& sample : samples) {
      const std::string kind = kind_name(sample.table.info().kind);
      if (call.first.find(kind) != std::string::npos) continue;
      EXPECT_TRUE(
          fails(KEYLINK_TYPE_ERROR, {kind}, [&] { check(call.second(sample.table.handle())); }));
    }
  }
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

}  // namespace
}  // namespace keylink::test
