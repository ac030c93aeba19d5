// Code for tables of one shape.
#include <cstring>

#include <keylink/jit.hpp>

#include "../../examples/loaded_code.hpp"
#include "../../lto/linker.hpp"
#include "../../lto/nvrtc.hpp"
#include "key_sets.hpp"
#include "on_device.hpp"
#include "text.hpp"

namespace keylink::test {
namespace {

using jit::Format;

Options with(Layout layout, const std::vector<std::uint8_t>& strides = {}) {
  Options options;
  options.layout = layout;
  options.strides = strides;
  options.keep_keys = true;
  return options;
}

Options for_products() {
  Options options = with(Layout::sorted);
  options.tune = Tune::products;
  return options;
}

/// Keys, and options that give them each way of looking up.
std::vector<std::pair<Keys, Options>> samples() {
  Keys far = combinations(44, 3);
  for (std::uint64_t& key : far) key |= 1ULL << 60;
  return {{combinations(16, 8), with(Layout::trie, {6, 5})},
          {reversed(combinations(16, 8)), with(Layout::trie, {4, 4, 3})},
          {combinations(20, 10), with(Layout::trie, {3, 3, 3, 3, 3})},
          {far, with(Layout::trie, {4, 7, 7, 7, 7, 7})},
          {sorted(shuffled(5000)), with(Layout::sorted)},
          {thinned(combinations(20, 10), 9), for_products()},
          {log_uniform(5000), with(Layout::sorted)},
          {shuffled(5000), with(Layout::hashed)}};
}

/// Each key, and then each with one bit flipped.
Keys queries_near(const Keys& keys) {
  Keys queries = keys;
  for (std::size_t i = 0; i < keys.size(); ++i) queries.push_back(keys[i] ^ 1ULL << i % 64);
  return queries;
}

template <class Key>
void expect_same_answers_on_the_cpu(const std::vector<Key>& keys, const Options& options) {
  const Index index(keys, options);
  const SpecializedIndexView<Key, device::CallersShape> view{{index.raw_view()}};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Key other = keys[i] ^ Key { 1 } << i % (8 * sizeof(Key));
    ASSERT_EQ(view[keys[i]], i);
    ASSERT_EQ(view.find(other), index.view().find(other));
    ASSERT_TRUE(view.key_at(std::int64_t(i)) == keys[i]);
  }
}

TEST(Specialized, LookupsGiveTheOrdinaryAnswersOnTheCpu) {
  for (const auto& [keys, options] : samples()) expect_same_answers_on_the_cpu(keys, options);
  for (const Layout layout : {Layout::trie, Layout::sorted, Layout::hashed}) {
    expect_same_answers_on_the_cpu(combinations<Wide>(90, 2), with(layout));
  }
  expect_same_answers_on_the_cpu(runs_from(shuffled<Wide>(3), 400), for_products());
}

TEST(Specialized, AViewTrapsOnAnotherShape) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  using Tries = device::Shape<device::KnownBits<1, 0xffffffff, device::kTrie>>;
  const Index trie(Keys{1, 2, 4}, with(Layout::trie));
  const Index hashed(Keys{1, 2, 4}, with(Layout::hashed));
  using View = SpecializedIndexView<std::uint64_t, Tries>;
  EXPECT_EQ(View{{trie.raw_view()}}.find(4), 2);
  EXPECT_DEATH(View{{hashed.raw_view()}}.find(4), "");
  EXPECT_DEATH(View{{hashed.raw_view()}}.key_at(0), "");
}

keylink_view constants_of(const Table& table, std::int32_t level) {
  keylink_view bits{};
  check(keylink_constant_bits(table.handle(), level, &bits));
  for (int word = 0; word < 16; ++word) bits.words[word] &= table.raw_view().words[word];
  return bits;
}

TEST(Specialized, ConstantsTellTypesAndShapesApartButNotSizes) {
  const auto agree = [](const Table& a, const Table& b, std::int32_t level) {
    const keylink_view first = constants_of(a, level);
    const keylink_view second = constants_of(b, level);
    return std::memcmp(&first, &second, sizeof first) == 0;
  };
  const Index trie(combinations(16, 8), with(Layout::trie, {6, 5}));
  const Index recut(combinations(16, 8), with(Layout::trie, {5, 6}));
  const Index hashed(shuffled(5000));
  EXPECT_TRUE(agree(trie, hashed, KEYLINK_KNOWN_TYPES));
  EXPECT_FALSE(agree(hashed, Index(shuffled<std::int64_t>(5000)), KEYLINK_KNOWN_TYPES));
  EXPECT_FALSE(agree(trie, hashed, KEYLINK_KNOWN_LAYOUT));
  EXPECT_TRUE(agree(trie, Index(combinations(22, 11)), KEYLINK_KNOWN_LAYOUT));
  EXPECT_FALSE(agree(trie, recut, KEYLINK_KNOWN_SHAPE));
  EXPECT_TRUE(agree(trie, trie.to(Device::cpu()), KEYLINK_KNOWN_SHAPE));
  EXPECT_TRUE(agree(hashed, Index(shuffled(6000, 77)), KEYLINK_KNOWN_SHAPE));
  EXPECT_TRUE(agree(HashSet<int>(4), HashSet<int>(4000), KEYLINK_KNOWN_SHAPE));
  EXPECT_TRUE(fails(KEYLINK_INVALID_ARGUMENT, {"level is 0"}, [&] { constants_of(trie, 0); }));
}

constexpr const char* kTwoViews = R"(
  extern "C" __global__ void run(Basis basis, Weights weights, const unsigned long long* keys, long long* out, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      const long long position = basis.find(keys[i]);
      const bool right = position < 0 ? !weights.contains(keys[i]) : basis.key_at(position) == keys[i];
      out[i] = right && weights.get(keys[i], -1) == position ? position : -2;
    }
  })";

constexpr const char* kTwoModules = R"(
  extern "C" __global__ void run(keylink_view basis, keylink_view weights, const unsigned long long* keys, long long* out, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      const long long position = Basis_index_find_u64(&basis, keys[i]);
      const bool right = position < 0 ? !Weights_map_contains_u64(&weights, keys[i]) : Basis_index_key_at_u64(&basis, position) == keys[i];
      out[i] = right && Weights_map_get_u64(&weights, keys[i], -1ULL) == position ? position : -2;
    }
  })";

/// A kernel that asks an index and a map of the same keys, each through its own code.
std::string two_table_kernel(const Table& index, const Table& map, Format format, int arch) {
  if (format == Format::source) {
    jit::CompileOptions options;
    options.arch = arch;
    return jit::compile(
               jit::source_for(index, "Basis") + jit::source_for(map, "Weights") + kTwoViews,
               options)
        .bytes;
  }
  const std::string text = jit::emit_for(index, "Basis", "", Format::header) +
                           jit::emit_for(map, "Weights", "", Format::header) + kTwoModules;
  const lto::Form form = format == Format::ptx ? lto::Form::ptx : lto::Form::ltoir;
  return lto::Linker("")
      .link({{{"kernel", lto::Nvrtc("").compile({"kernel.cu", text, {}, {}}, form, arch).bytes},
              {"basis", jit::emit_for(index, "Basis", "index_64", format)},
              {"weights", jit::emit_for(map, "Weights", "map_64", format)}},
             form,
             false,
             arch,
             {}})
      .bytes;
}

Positions run_on_gpu(const std::string& cubin, const Table& index, const Table& map,
                     const Keys& queries) {
  const Table tables[] = {index.to(Device::cuda()), map.to(Device::cuda())};
  const Array<std::uint64_t> in(queries.size(), Device::cuda());
  const Array<std::int64_t> out(queries.size(), Device::cuda());
  copy(queries, in);
  const LoadedCode code(cubin);
  LoadedCode::launch(code.find("run"), 1, 256, tables[0].raw_view(), tables[1].raw_view(),
                     in.data(), out.data(), int(queries.size()));
  Positions answers(queries.size());
  copy(out, answers);
  return answers;
}

TEST(Specialized, TwoTablesShareAKernelInEveryForm) {
  const bool has_gpu = gpu_count() != 0;
  for (const auto& [keys, options] : samples()) {
    const Index index(keys, options);
    const FrozenMap map(keys, counting(keys.size()), options);
    const Keys queries = queries_near(keys);
    for (const Format format : {Format::source, Format::ltoir, Format::ptx}) {
      const std::string cubin = two_table_kernel(index, map, format, has_gpu ? gpu_arch() : 90);
      ASSERT_EQ(cubin.rfind("\177ELF", 0), 0U);
      if (has_gpu) {
        EXPECT_TRUE(run_on_gpu(cubin, index, map, queries) == index.find(queries)) << int(format);
      }
    }
    if (!has_gpu) GTEST_SKIP() << "no GPU, so one sample was only compiled";
  }
}

TEST(Specialized, TheWrongTableStopsTheKernel) {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Keys keys = combinations(16, 8);
  const FrozenMap map(keys, counting(keys.size()));
  const auto pass_another_cut = [&](Format format) {
    const std::string cubin =
        two_table_kernel(Index(keys, with(Layout::trie, {6, 5})), map, format, gpu_arch());
    const Index other(keys, with(Layout::trie, {5, 6}));
    std::_Exit(fails(KEYLINK_CUDA_ERROR, {}, [&] { run_on_gpu(cubin, other, map, keys); }) ? 0 : 1);
  };
  EXPECT_EXIT(pass_another_cut(Format::source), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(pass_another_cut(Format::ltoir), testing::ExitedWithCode(0), "");
}

TEST(Specialized, ATrieLookupHasOneLoadForEachLevel) {
  const Index index(combinations(20, 10), with(Layout::trie, {3, 3, 3, 3, 3}));
  jit::CompileOptions options;
  options.arch = 90;
  options.output = Format::ptx;
  const std::string ptx = jit::compile(jit::source_for(index, "Basis") + R"(
      extern "C" __global__ void run(Basis basis, long long* key) { *key = basis.find(*key); })",
                                       options)
                              .bytes;
  expect_inlined(ptx);
  int loads = 0;
  for (auto at = ptx.find("ld.global.nc"); at != std::string::npos;
       at = ptx.find("ld.global.nc", at + 1))
    ++loads;
  EXPECT_EQ(loads, 5);
}

TEST(Specialized, RowsAndStructsAreTemplateParameters) {
  using Row = std::array<int, 3>;
  const FrozenMap map(std::vector<Row>{{1, 2, 3}}, std::vector<Row>{{4, 5, 6}});
  jit::CompileOptions options;
  options.arch = 90;
  options.output = Format::ptx;
  expect_inlined(jit::compile(jit::source_for(map, "Cells") + R"(
      struct Cell { int x, y, z; };
      extern "C" __global__ void run(Cells<Cell, Cell> map, Cell* cell) { *cell = map.get(*cell, {}); })",
                              options)
                     .bytes);
}

TEST(Specialized, RefusesWhatItCannotServe) {
  const Index index(Keys{1, 2, 4});
  for (const char* name : {"", "2d", "a b", "x;int y", "keylink"}) {
    EXPECT_TRUE(
        fails(KEYLINK_INVALID_ARGUMENT, {"identifier"}, [&] { jit::source_for(index, name); }));
  }
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"kind is HashSet"},
                    [] { jit::source_for(HashSet<int>(), "Set"); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"map_64", "kind is Index"},
                    [&] { jit::emit_for(index, "Basis", "map_64", Format::ptx); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"map_64", "kind is Index"},
                    [&] { jit::emit_for(index, "Basis", "map_64", Format::bitcode); }));
}

}  // namespace
}  // namespace keylink::test
