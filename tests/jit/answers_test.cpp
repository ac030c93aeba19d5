// Every route to the lookups gives the answers of the bulk calls.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include <keylink/keylink.hpp>

#include "other_kinds.hpp"
#include "runner.hpp"
#include "samples.hpp"
#include "sources.hpp"

namespace {

using keylink::Encoding;
using keylink::Layout;
using std::int64_t;
using std::uint64_t;
using Large = std::array<uint64_t, 3>;
using Words = std::vector<uint64_t>;

template <class Query>
struct Answers {
  std::vector<Query> queries;
  Words positions, found, small, medium, last_words;
  // The keys that were found are ones that the query type can hold, so key_at may be asked for
  // them.
  std::vector<int64_t> hits;
  std::vector<Query> hit_keys;
};

/// An index and maps with values of 2, 8 and 24 bytes, on one set of keys.
template <class Key>
class Tables {
 public:
  Tables(const Runner& runner, Encoding encoding)
      : runner_(runner),
        keys_(make_keys<Key>(encoding, random_)),
        index_(keys_, options(encoding)),
        small_(keys_, values<std::uint16_t>(), options(encoding)),
        medium_(keys_, values<uint64_t>(), options(encoding)),
        large_(keys_, values<Large>(), options(encoding)) {
    // Narrower keys fill too much of their range to need a radix tree.
    EXPECT_TRUE(index_.encoding() == encoding || sizeof(Key) < 8) << to_string(index_.encoding());
  }

  template <class Query>
  void compare(const std::string& suffix) {
    // A typed view takes its own key type.
    if (runner_.route() == Route::header && !std::is_same_v<Query, Key>) return;
    const auto expected = bulk_answers<Query>();
    SCOPED_TRACE("queries " + suffix);
    if (runner_.has("index_" + suffix)) compare_index("index_" + suffix, expected);
    if (runner_.has("map_" + suffix)) compare_map("map_" + suffix, expected);
  }

 private:
  keylink::Options options(Encoding encoding) const {
    keylink::Options options;
    options.device = runner_.device();
    const bool is_new = encoding > Encoding::sorted;
    options.layout = is_new ? Layout::sorted : Layout(encoding);
    options.format = is_new ? 2 : 1;
    if (encoding == Encoding::sparse_trie) options.tune = keylink::Tune::products;
    options.keep_keys = true;
    return options;
  }

  template <class Value>
  std::vector<Value> values() {
    std::vector<Value> values(kKeys);
    for (Value& value : values) value = random_bits<Value>(random_);
    return values;
  }

  template <class Query>
  Answers<Query> bulk_answers() {
    Answers<Query> answers;
    answers.queries = make_queries<Query>(keys_, random_);
    const std::vector<int64_t> positions = index_.find(answers.queries);
    const auto small = small_.get(answers.queries, 0);
    const auto large = large_.get(answers.queries, Large{0, 0, kFallback});
    answers.medium = medium_.get(answers.queries, kFallback);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const bool found = positions[i] >= 0;
      answers.positions.push_back(positions[i]);
      answers.found.push_back(found ? 1 : 0);
      answers.small.push_back(found ? small[i] : kFallback);
      answers.last_words.push_back(large[i][2]);
      if (!found) continue;
      answers.hits.push_back(positions[i]);
      answers.hit_keys.push_back(answers.queries[i]);
    }
    if constexpr (std::is_same_v<Query, Key>) {
      EXPECT_GE(answers.hits.size(), kKeys);
      EXPECT_LT(answers.hits.size(), 2 * kKeys);
    }
    return answers;
  }

  template <class Query>
  void compare_index(const std::string& kernel, const Answers<Query>& expected) const {
    EXPECT_EQ(runner_.run<uint64_t>(kernel, index_, kLookUp, expected.queries), expected.positions);
    EXPECT_EQ(runner_.run<uint64_t>(kernel, index_, kContains, expected.queries), expected.found);
    EXPECT_TRUE(runner_.run<Query>(kernel, index_, kKeyAt, expected.hits) == expected.hit_keys);
  }

  template <class Query>
  void compare_map(const std::string& kernel, const Answers<Query>& expected) const {
    const auto run = [&](const keylink::Table& table, Operation operation) {
      return runner_.run<uint64_t>(kernel, table, operation, expected.queries);
    };
    EXPECT_EQ(run(small_, kLookUp), expected.small);
    EXPECT_EQ(run(medium_, kLookUp), expected.medium);
    EXPECT_EQ(run(medium_, kContains), expected.found);
    EXPECT_EQ(run(large_, kLastWord), expected.last_words);
    EXPECT_TRUE(runner_.run<Query>(kernel, medium_, kKeyAt, expected.hits) == expected.hit_keys);
  }

  const Runner& runner_;
  std::mt19937_64 random_{sizeof(Key)};
  std::vector<Key> keys_;
  keylink::Index<Key> index_;
  keylink::FrozenMap<Key, std::uint16_t> small_;
  keylink::FrozenMap<Key, uint64_t> medium_;
  keylink::FrozenMap<Key, Large> large_;
};

template <class Key>
void compare_integers(const Runner& runner, const std::string& name) {
  for (const Encoding encoding : {Encoding::hashed, Encoding::trie, Encoding::sorted,
                                  Encoding::sparse_trie, Encoding::radix_tree}) {
    SCOPED_TRACE("keys " + name + ", encoding " + to_string(encoding));
    Tables<Key> tables(runner, encoding);
    tables.template compare<std::uint32_t>("u32");
    tables.template compare<std::int32_t>("i32");
    tables.template compare<uint64_t>("u64");
    tables.template compare<int64_t>("i64");
    tables.template compare<__uint128_t>("u128");
    tables.template compare<__int128_t>("i128");
  }
}

template <class Row>
void compare_rows(const Runner& runner) {
  Tables<Row>(runner, Encoding::hashed).template compare<Row>("row" + std::to_string(sizeof(Row)));
}

void compare_all(Route route, std::size_t kernels) {
  if (route != Route::cpu && keylink::gpu_count() == 0) GTEST_SKIP() << "no GPU";
  if (route == Route::bitcode && *kSamplePtxFromBitcode == '\0')
    GTEST_SKIP() << "built without clang 14";
  const Runner runner(route);
  compare_integers<std::int16_t>(runner, "i16");
  compare_integers<std::uint32_t>(runner, "u32");
  compare_integers<std::int32_t>(runner, "i32");
  compare_integers<uint64_t>(runner, "u64");
  compare_integers<int64_t>(runner, "i64");
  compare_integers<__uint128_t>(runner, "u128");
  compare_integers<__int128_t>(runner, "i128");
  compare_rows<std::array<std::uint8_t, 7>>(runner);
  compare_rows<std::array<std::int32_t, 3>>(runner);
  compare_rows<std::array<uint64_t, 5>>(runner);
  compare_other_kinds(runner);
  EXPECT_EQ(runner.kernels_launched(), kernels);
}

constexpr std::size_t kEveryKernel = 54;
constexpr std::size_t kSampleKernels = 12;

TEST(Answers, ExportsOnTheCpu) { compare_all(Route::cpu, kEveryKernel); }
TEST(Answers, LinkedLtoIrOnTheGpu) { compare_all(Route::ltoir, kSampleKernels); }
TEST(Answers, LinkedPtxOnTheGpu) { compare_all(Route::ptx, kEveryKernel); }
TEST(Answers, DebugKernelsOnTheGpu) { compare_all(Route::debug, kEveryKernel); }
TEST(Answers, IncludedHeaderOnTheGpu) { compare_all(Route::header, kEveryKernel); }
TEST(Answers, LinkedBitcodeOnTheGpu) { compare_all(Route::bitcode, kSampleKernels); }

TEST(AnswersDeathTest, ExportsTrapRatherThanMislead) {
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  const Runner cpu(Route::cpu);
  const std::vector<int64_t> keys{-1, int64_t{1} << 31, int64_t{1} << 32};
  const keylink::Index<int64_t> index(keys);
  const keylink::FrozenMap<int64_t, int64_t> map(keys, keys);
  const auto at = [](int64_t position) { return std::vector<int64_t>{position}; };
  EXPECT_EQ(cpu.run<std::int32_t>("index_i32", index, kKeyAt, at(0))[0], -1);
  EXPECT_DEATH(cpu.run<uint64_t>("index_u64", index, kKeyAt, at(0)), "");
  EXPECT_DEATH(cpu.run<__uint128_t>("index_u128", index, kKeyAt, at(0)), "");
  EXPECT_DEATH(cpu.run<std::int32_t>("index_i32", index, kKeyAt, at(1)), "");
  EXPECT_DEATH(cpu.run<std::uint32_t>("index_u32", index, kKeyAt, at(2)), "");
  EXPECT_DEATH(cpu.run<int64_t>("index_i64", index, kKeyAt, at(3)), "");
  EXPECT_DEATH(cpu.run<int64_t>("index_i64", map, kLookUp, keys), "");
  EXPECT_DEATH(cpu.run<int64_t>("map_i64", index, kLookUp, keys), "");

  const keylink::HashSet<int64_t> set(8);
  EXPECT_DEATH(cpu.run<Answer>("hash_i64", index, kLookUp, keys), "");
  EXPECT_DEATH(cpu.run<Answer>("hash_i64", set, update_by(keylink::Op::add), keys), "");
  EXPECT_DEATH(cpu.run<Answer>("multimap_i64", map, kCount, keys), "");
  EXPECT_DEATH(cpu.run<int>("counter_i64", set, kUpdate, keys), "");
  EXPECT_DEATH(cpu.run<Answer>("slots_any", index, kCount, keys), "");
  EXPECT_DEATH(cpu.run<int64_t>("index_i64", set, kLookUp, keys), "");
}

}  // namespace
