// Mutates saved tables and forges their checksums. Whatever still loads must answer within its
// bounds, which AddressSanitizer watches. KEYLINK_FUZZ_ROUNDS makes the run longer.
#include <cstdlib>
#include <random>

#include "sample_tables.hpp"

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

using Words = std::vector<std::uint64_t>;

/// The checksum of docs/format.md, stored after the words that it covers.
void forge_checksum(Words& words, std::size_t count) {
  words[count] = 0;
  for (std::size_t i = 0; i < count; ++i)
    words[count] += device::mix(words[i] + device::mix(i + 1));
}

void mutate(Words& words, std::mt19937_64& random) {
  auto* halves = reinterpret_cast<unsigned char*>(words.data()) +
                 4 * (random() % (random() % 2 == 0 ? 64 : 2 * words.size()));
  std::uint32_t half = 0;
  std::memcpy(&half, halves, 4);
  const std::uint32_t choices[] = {half ^ 1U << random() % 32,
                                   half + 1,
                                   half - 1,
                                   half + 64,
                                   0,
                                   ~0U,
                                   std::uint32_t(random() % 70),
                                   std::uint32_t(random())};
  std::memcpy(halves, &choices[random() % std::size(choices)], 4);
}

/// Looks up the original keys, as bytes of whatever type the table now claims.
void exercise(const Table& table, std::vector<char> queries) {
  const keylink_info& info = table.info();
  const auto array = [](std::vector<char>& bytes, std::int64_t count, keylink_dtype type) {
    bytes.resize(count * item_bytes(type));
    return keylink_array{bytes.data(), count, std::int64_t(item_bytes(type)), type, Device::cpu()};
  };
  constexpr std::int64_t kQueries = 400;
  const keylink_array in = array(queries, kQueries, info.key_type);
  std::vector<char> bytes;
  if (info.has_keys != 0) {
    // Every position of a small table, and a sample of a large one.
    Positions positions = counting(std::min<std::int64_t>(info.count, 2000));
    for (std::int64_t& position : positions)
      position *= info.count / std::int64_t(positions.size());
    const keylink_array from = span(positions).array();
    const keylink_array out = array(bytes, std::int64_t(positions.size()), info.key_type);
    check(keylink_key_at(table.handle(), &from, &out, nullptr));
  }
  if (info.user_hashed != 0) return;
  if (info.kind == KEYLINK_DISTINCT_COUNTER)
    return check(keylink_counter_add(table.handle(), &in, nullptr));
  if (info.kind == KEYLINK_MULTI_MAP_BUILDER) {
    keylink_table* finished = nullptr;
    const keylink_status status =
        keylink_multimap_builder_finish(table.handle(), nullptr, nullptr, &finished);
    if (status == KEYLINK_OK) return exercise(Table(finished), queries);
    ASSERT_TRUE(status == KEYLINK_FULL || status == KEYLINK_OUT_OF_RANGE) << keylink_last_error();
    return;
  }
  if (info.kind == KEYLINK_HASH_SET || info.kind == KEYLINK_HASH_MAP) {
    const keylink_batch batch = Batch().with(in);
    check(keylink_erase(table.handle(), &batch));
    return check(keylink_rehash(table.handle(), 1000, nullptr));
  }
  if (info.kind == KEYLINK_MULTI_MAP) {
    const keylink_array out = array(bytes, kQueries * (table.size() + 1), info.value_type);
    const keylink_matches matches{sizeof matches, nullptr, &out, nullptr, nullptr, 1, 0};
    std::int64_t count = 0;
    return check(keylink_multimap_retrieve(table.handle(), &in, &matches, &count, nullptr));
  }
  if (info.kind == KEYLINK_FROZEN_MAP) {
    const keylink_array out = array(bytes, kQueries, info.value_type);
    return check(keylink_get(table.handle(), &in, nullptr, &out, nullptr));
  }
  Positions found(kQueries);
  const keylink_array out = span(found).array();
  check(keylink_find(table.handle(), &in, &out, nullptr));
  for (const std::int64_t position : found) ASSERT_TRUE(position >= -1 && position < info.count);
  if (info.layout != KEYLINK_LAYOUT_HASHED && info.key_type.lanes == 0 && !is_plain(info.key_type))
    check(keylink_lower_bound(table.handle(), &in, 0, &out, nullptr));
}

TEST(LoaderFuzz, NoFileLeadsALookupAstray) {
  const char* asked = std::getenv("KEYLINK_FUZZ_ROUNDS");
  const long rounds = asked != nullptr ? std::strtol(asked, nullptr, 10) : 1500;
  std::mt19937_64 random(rounds);
  keylink_options newest{};
  newest.size = sizeof newest;
  newest.format = KEYLINK_FORMAT;
  for (const SampleTable& sample : sample_tables(Device::cpu())) {
    const auto saved = sample.table.serialize();
    int loaded = 0;
    for (long round = 0; round < rounds; ++round) {
      Words words(saved.size() / 8);
      std::memcpy(words.data(), saved.data(), saved.size());
      for (auto changes = random() % 3; changes < 3; ++changes) mutate(words, random);
      forge_checksum(words, 31);
      forge_checksum(words, words.size() - 1);
      keylink_table* table = nullptr;
      const keylink_status status =
          keylink_load_buffer(words.data(), saved.size(), &newest, &table);
      ASSERT_TRUE(status == KEYLINK_OK || status == KEYLINK_BAD_TABLE) << keylink_last_error();
      if (status != KEYLINK_OK) continue;
      ++loaded;
      const Table accepted(table);
      if (accepted.info().count < 1 << 20 || accepted.layout() == Layout::trie)
        exercise(accepted, sample.key_bytes);
    }
    EXPECT_TRUE(loaded > 0 && loaded < rounds) << sample.name << ": " << loaded;
  }
}

}  // namespace
}  // namespace keylink::test
