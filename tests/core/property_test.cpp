// Seeded key sets of many shapes, in every layout, against std::unordered_map.
#include <random>
#include <unordered_map>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Property);

enum class Shape { dense, strided, clustered, sparse, regular_with_outliers };

struct HashWide {
  std::size_t operator()(Wide key) const { return device::mix(std::uint64_t(key ^ key >> 61)); }
};

/// Bit patterns, which each test cuts to its key type.
std::vector<Wide> draw(Shape shape, std::size_t count, std::mt19937_64& random) {
  const auto any = [&] { return (Wide{random()} << 64 | random()) >> random() % 128; };
  const Wide stride = random() % 2 == 0 ? Wide{1} << random() % 40 : 1 + random() % 1000;
  const Wide start = random() % 3 == 0 ? -Wide{count / 2} : any();
  std::vector<Wide> keys(count);
  Wide centre = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % 700 == 0) centre = any();
    if (shape == Shape::dense) keys[i] = start + i + i / 50;
    if (shape == Shape::strided) keys[i] = start + i * stride;
    if (shape == Shape::clustered) keys[i] = centre + random() % 3000;
    if (shape == Shape::sparse) keys[i] = Wide{random()} << 64 | random();
    if (shape == Shape::regular_with_outliers) keys[i] = i % (count / 3 + 1) == 1 ? any() : 3 * i;
  }
  return keys;
}

template <class Key>
void compare_with_map(const std::vector<Key>& keys, Options options, std::mt19937_64& random) {
  std::unordered_map<Wide, std::int64_t, HashWide> reference;
  std::vector<Key> queries = keys;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    reference[Wide(keys[i])] = std::int64_t(i);
    queries.push_back(Key(Wide(keys[i]) + 1));
    queries.push_back(Key(Wide(keys[i]) ^ Wide{1} << random() % (8 * sizeof(Key))));
  }
  Positions expected;
  for (const Key query : queries) {
    const auto found = reference.find(Wide(query));
    expected.push_back(found == reference.end() ? -1 : found->second);
  }
  options.keep_keys = true;
  const Index index(keys, options);
  ASSERT_TRUE(index.find(queries) == expected);
  ASSERT_TRUE(all_keys<Key>(index) == keys);
  const auto saved = index.serialize();
  ASSERT_NO_THROW(Table::deserialize(saved.data(), saved.size(), options));
  if (options.device.is_cuda()) {
    options.device = Device::cpu();
    ASSERT_TRUE(Index(keys, options).serialize() == saved) << "the devices built different bytes";
  }
}

template <class Key>
void check_all_shapes(Options options) {
  std::mt19937_64 random(sizeof(Key) + (device::kIsSigned<Key> ? 100 : 0));
  for (int round = 0; round < 20; ++round) {
    const auto shape = Shape(round % 5);
    const std::size_t count = 1 + random() % (std::size_t{8} << 4 * (round / 5)) / 2;
    const auto patterns = draw(shape, count, random);
    std::vector<Key> keys = sorted(std::vector<Key>(patterns.begin(), patterns.end()));
    if (random() % 2 == 0) keys = reversed(keys);
    for (const Layout layout : {Layout::automatic, Layout::sorted, Layout::trie, Layout::hashed}) {
      SCOPED_TRACE(testing::Message()
                   << sizeof(Key) << "-byte keys, round " << round << ", " << to_string(layout));
      options.layout = layout;
      // With no structure, a trie of wide keys is huge.
      if (layout == Layout::trie && shape == Shape::sparse && sizeof(Key) * count > 8000) continue;
      if (layout == Layout::hashed) std::shuffle(keys.begin(), keys.end(), random);
      compare_with_map(keys, options, random);
      if (layout != Layout::sorted) continue;
      // In format 1 even clustered keys go into buckets.
      Options old = options;
      old.format = 1;
      compare_with_map(keys, old, random);
    }
  }
}

TEST_P(Property, SmallKeys) {
  check_all_shapes<std::int8_t>(options());
  check_all_shapes<std::uint16_t>(options());
}

TEST_P(Property, Keys32) {
  check_all_shapes<std::uint32_t>(options());
  check_all_shapes<std::int32_t>(options());
}

TEST_P(Property, Keys64) {
  check_all_shapes<std::uint64_t>(options());
  check_all_shapes<std::int64_t>(options());
}

TEST_P(Property, Keys128) {
  check_all_shapes<Wide>(options());
  check_all_shapes<__int128_t>(options());
}

TEST_P(Property, ManyPassesAndPieces) {
  std::mt19937_64 random(1);
  for (const Shape shape : {Shape::clustered, Shape::sparse, Shape::regular_with_outliers}) {
    const auto patterns = draw(shape, 700'000, random);
    const Keys keys = sorted(Keys(patterns.begin(), patterns.end()));
    compare_with_map(keys, frugal(), random);
    Options old = frugal(shape == Shape::sparse ? Layout::hashed : Layout::sorted);
    old.format = 1;
    compare_with_map(keys, old, random);
  }
}

}  // namespace
}  // namespace keylink::test
