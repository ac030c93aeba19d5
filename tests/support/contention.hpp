// Work for many threads on one mutable table, and its right outcome. `run(threads, work)` calls
// `work(thread)` for each thread at once, on the device of the options.
#pragma once

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {

constexpr int kContenders = 1000;
constexpr int kContendedKeys = 200;

template <class Key>
KEYLINK_FN Key contended_key(int number) {
  return Key(Key(number) - 3);  // the first three are the markers
}

/// Every thread visits every key, each from its own start.
template <class Key>
struct Contend {
  HashSetView<Key> set;
  HashMapView<Key, int> ids;
  HashMapView<Key, double> sums;
  HashMapView<Key, std::uint64_t> bits;
  HashMapView<int, int> tally;

  enum Tally { kInserted, kWrong, kErased };

  KEYLINK_FN void operator()(int thread) const {
    for (int turn = 0; turn < kContendedKeys; ++turn) {
      const Key key = contended_key<Key>((thread / 50 + turn) % kContendedKeys);
      if (set.insert(key) == Status::inserted) tally.add(int{kInserted}, 1);
      const int id = ids.number(key).value;
      if (!set.contains(key, Reads::concurrent) || ids.get(key, -1, Reads::concurrent) != id) {
        tally.add(int{kWrong}, 1);
      }
      sums.add(key, 0.5);
      bits.reduce(key, 1ULL << thread % 64, [](std::uint64_t a, std::uint64_t b) { return a | b; });
    }
  }
};

template <class Key>
struct EraseAll {
  Contend<Key> tables;
  KEYLINK_FN void operator()(int /*thread*/) const {
    for (int number = 0; number < kContendedKeys; ++number) {
      if (tables.set.erase(contended_key<Key>(number)))
        tables.tally.add(int{Contend<Key>::kErased}, 1);
    }
  }
};

template <class Key, class Run>
void check_contention(const Options& options, const Run& run) {
  const HashSet<Key> set(kContendedKeys, options);
  const HashMap<Key, int> ids(kContendedKeys, options);
  const HashMap<Key, double> sums(kContendedKeys, options);
  const HashMap<Key, std::uint64_t> bits(kContendedKeys, options);
  const HashMap<int, int> tally(3, options);
  const Contend<Key> work{set.view(), ids.view(), sums.view(), bits.view(), tally.view()};
  run(kContenders, work);
  std::vector<Key> keys(kContendedKeys);
  for (int number = 0; number < kContendedKeys; ++number) keys[number] = contended_key<Key>(number);
  EXPECT_EQ(set.size(), kContendedKeys);
  const auto given = ids.get(keys, -1);
  EXPECT_EQ(sorted(Positions(given.begin(), given.end())), counting(kContendedKeys));
  EXPECT_EQ(sums.get(keys, 0), std::vector<double>(kContendedKeys, kContenders / 2.0));
  EXPECT_EQ(bits.get(keys, 0), Keys(kContendedKeys, ~0ULL));

  run(kContenders, EraseAll<Key>{work});
  EXPECT_EQ(tally.get(std::vector{0, 1, 2}, 0), (std::vector{kContendedKeys, 0, kContendedKeys}));
  EXPECT_TRUE(set.empty());
}

template <class Run>
void check_contention_for_each_width(const Options& options, const Run& run) {
  check_contention<std::int32_t>(options, run);
  check_contention<std::uint64_t>(options, run);
  check_contention<__int128_t>(options, run);
}

}  // namespace keylink::test
