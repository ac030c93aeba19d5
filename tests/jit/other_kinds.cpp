#include "other_kinds.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <tuple>

#include "samples.hpp"

// Outside the namespace, where the standard algorithms can find them.
bool operator==(const Answer& a, const Answer& b) { return a.code == b.code && a.value == b.value; }
bool operator<(const Answer& a, const Answer& b) {
  return std::tie(a.code, a.value) < std::tie(b.code, b.value);
}

namespace {

using keylink::Op;
using std::uint64_t;
using Answers = std::vector<Answer>;
using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<uint64_t>;

keylink::Options on_device_of(const Runner& runner) {
  keylink::Options options;
  options.device = runner.device();
  return options;
}

template <class Code>
Answers zip(const std::vector<Code>& codes, const Words& values) {
  Answers answers(codes.size());
  for (std::size_t i = 0; i < codes.size(); ++i) answers[i] = {uint64_t(codes[i]), values[i]};
  return answers;
}

Answers sorted(Answers answers) {
  std::sort(answers.begin(), answers.end());
  return answers;
}

/// The values that a kernel's update brings.
Words values_for(Op op, std::size_t count) {
  Words values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = kFallback * (i + update_by(op));
  return values;
}

template <class Key>
Answers bulk_update(keylink::HashMap<Key, uint64_t>& map, const std::vector<Key>& keys, Op op) {
  Bytes outcomes(keys.size());
  Words results(keys.size());
  map.update(keys, values_for(op, keys.size()), op,
             keylink::Batch().outcomes(outcomes).results(results));
  return zip(outcomes, results);
}

template <class Key>
Answers bulk_find(const keylink::HashMap<Key, uint64_t>& map, const std::vector<Key>& keys) {
  Bytes found(keys.size());
  map.contains(keys, found);
  return zip(found, map.get(keys, 0));
}

/// Kernels write to one map, and bulk calls to another.
template <class Key>
void compare_hash(const Runner& runner, const std::string& kernel, std::vector<Key> keys,
                  std::mt19937_64& random) {
  keylink::HashMap<Key, uint64_t> map(2 * kKeys, on_device_of(runner));
  keylink::HashMap<Key, uint64_t> model;
  const auto run = [&](Operation operation, const std::vector<Key>& batch) {
    return runner.run<Answer>(kernel, map, operation, batch);
  };
  const auto some_keys = [&] {
    std::shuffle(keys.begin(), keys.end(), random);
    return std::vector<Key>(keys.begin(), keys.begin() + kKeys / 4);
  };
  for (const Op op : {Op::assign, Op::insert, Op::assign, Op::add, Op::min, Op::max}) {
    const auto batch = some_keys();
    EXPECT_TRUE(run(update_by(op), batch) == bulk_update(model, batch, op)) << "op " << int(op);
  }

  const auto gone = some_keys();
  Bytes erased(gone.size());
  model.erase(gone, keylink::Batch().outcomes(erased));
  EXPECT_TRUE(run(kErase, gone) == zip(erased, Words(gone.size())));

  std::vector<Key> contended(kKeys);
  for (Key& key : contended) key = keys[random() % 100];
  run(update_by(Op::add), contended);
  bulk_update(model, contended, Op::add);

  const Answers expected = bulk_find(model, keys);
  EXPECT_TRUE(run(kLookUp, keys) == expected);
  EXPECT_TRUE(run(kLookUpConcurrently, keys) == expected);
  EXPECT_TRUE(bulk_find(map, keys) == expected);
  EXPECT_EQ(map.size(), model.size());

  map.clear();
  Answers numbered(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) numbered[i] = {KEYLINK_KEY_INSERTED, i};
  Answers ids = run(update_by(Op::number), keys);
  const Words offsets = values_for(Op::number, keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) ids[i].value -= offsets[i];
  EXPECT_TRUE(sorted(ids) == numbered);
}

template <class Key>
void compare_multimap(const Runner& runner, const std::string& kernel, const std::vector<Key>& keys,
                      std::mt19937_64& random) {
  std::vector<Key> repeated(3 * kKeys);
  for (Key& key : repeated) key = keys[random() % keys.size()];
  const keylink::MultiMap<Key, uint64_t> map(repeated, values_for(Op::insert, repeated.size()),
                                             on_device_of(runner));
  const auto queries = make_queries<Key>(keys, random);
  std::vector<std::int64_t> counts(queries.size());
  map.count(queries, counts);
  std::vector<std::int64_t> positions(map.count_matches(queries));
  Words values(positions.size());
  map.retrieve(queries, positions, values);
  ASSERT_GE(values.size(), repeated.size());

  Words digests(queries.size());
  EXPECT_TRUE(runner.run<Answer>(kernel, map, kCount, queries) == zip(counts, digests));
  for (std::size_t i = 0; i < values.size(); ++i) {
    digests[positions[i]] = digests[positions[i]] * kFallback + values[i];
  }
  EXPECT_TRUE(runner.run<Answer>(kernel, map, kLookUp, queries) == zip(counts, digests));
}

template <class Key>
void compare_counter(const Runner& runner, const std::string& kernel,
                     const std::vector<Key>& keys) {
  const keylink::DistinctCounter<Key> counter(10, on_device_of(runner));
  runner.run<int>(kernel, counter, kUpdate, keys);
  keylink::DistinctCounter<Key> model(10);
  model.add(keys);
  EXPECT_TRUE(counter.serialize() == model.serialize());
  EXPECT_NEAR(counter.estimate(), kKeys, 0.15 * kKeys);
}

template <class Key>
void compare_builder(const Runner& runner, const std::string& kernel,
                     const std::vector<Key>& keys) {
  const keylink::MultiMapBuilder<Key, uint64_t> builder(keys.size(), on_device_of(runner));
  EXPECT_TRUE(runner.run<int>(kernel, builder, kUpdate, keys) ==
              std::vector<int>(keys.size(), KEYLINK_KEY_INSERTED));
  std::vector<std::int64_t> positions(keys.size());
  Words values(keys.size());
  builder.finish().retrieve(keys, positions, values);
  EXPECT_TRUE(values == values_for(Op::insert, keys.size()));
  EXPECT_TRUE(runner.run<int>(kernel, builder, kUpdate, keys) ==
              std::vector<int>(keys.size(), KEYLINK_KEY_FULL));
}

template <class Key>
void compare_keys(const Runner& runner, const std::string& suffix) {
  SCOPED_TRACE("keys " + suffix);
  std::mt19937_64 random(sizeof(Key));
  const auto keys = make_keys<Key>(keylink::Encoding::hashed, random);
  if constexpr (sizeof(Key) <= 16) {
    if (runner.has("hash_" + suffix)) compare_hash(runner, "hash_" + suffix, keys, random);
  }
  if (runner.has("multimap_" + suffix))
    compare_multimap(runner, "multimap_" + suffix, keys, random);
  if (runner.has("counter_" + suffix)) compare_counter(runner, "counter_" + suffix, keys);
  if (runner.has("builder_" + suffix)) compare_builder(runner, "builder_" + suffix, keys);
}

void expect_refusals(const Runner& runner) {
  const keylink::HashMap<uint64_t, uint64_t> map(4, on_device_of(runner));
  const Answers answers =
      runner.run<Answer>("hash_u64", map, update_by(Op::insert), values_for(Op::insert, 100));
  const auto full = std::count_if(answers.begin(), answers.end(),
                                  [](Answer answer) { return answer.code == KEYLINK_KEY_FULL; });
  EXPECT_EQ(full, 100 - map.size());
  EXPECT_TRUE(map.was_full());
  if (runner.route() == Route::header) return;  // whose view has the type of the queries
  EXPECT_EQ(runner.run<Answer>("hash_i32", map, kUpdate, std::vector<int>{-1})[0].code,
            KEYLINK_KEY_UNFIT);
}

void compare_slots(const Runner& runner) {
  using Map = keylink::HashMap<uint64_t, uint64_t>;
  const auto run = [&](const Map& map, Operation operation, const Words& inputs) {
    return runner.run<Answer>("slots_any", map, operation, inputs);
  };
  Map map(kKeys, on_device_of(runner));
  Words keys = values_for(Op::insert, kKeys);
  keys[0] = ~uint64_t{0};
  const Words values = values_for(Op::max, kKeys);
  map.insert(keys, values);

  const auto [slot_count, bytes] = run(map, kCount, {0})[0];
  EXPECT_EQ(bytes, decltype(map.view())::bytes_for(map.capacity()));
  Words slots(slot_count);
  std::iota(slots.begin(), slots.end(), 0);
  Answers used = run(map, kLookUp, slots);
  used.erase(std::remove(used.begin(), used.end(), Answer{}), used.end());
  EXPECT_TRUE(sorted(used) == sorted(zip(keys, values)));

  // A table placed elsewhere clears its own bytes, and no others.
  Bytes expected(bytes + 64);
  const keylink::Array<std::uint8_t> memory(expected.size(), runner.device());
  keylink::copy(expected, memory);
  run(map, kClearAt, Words(100, reinterpret_cast<uint64_t>(memory.data())));
  std::fill_n(expected.begin(), bytes, 0xff);
  Bytes cleared(expected.size());
  keylink::copy(memory, cleared);
  EXPECT_TRUE(cleared == expected);
  EXPECT_EQ(map.size(), kKeys);
}

}  // namespace

void compare_other_kinds(const Runner& runner) {
  compare_keys<std::uint32_t>(runner, "u32");
  compare_keys<std::int32_t>(runner, "i32");
  compare_keys<uint64_t>(runner, "u64");
  compare_keys<std::int64_t>(runner, "i64");
  compare_keys<__uint128_t>(runner, "u128");
  compare_keys<__int128_t>(runner, "i128");
  compare_keys<std::array<std::uint8_t, 7>>(runner, "row7");
  compare_keys<std::array<std::int32_t, 3>>(runner, "row12");
  compare_keys<std::array<uint64_t, 5>>(runner, "row40");
  expect_refusals(runner);
  compare_slots(runner);
}
