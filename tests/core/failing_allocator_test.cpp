// Every call that allocates, with an allocator that refuses its first call, then its second, and so
// on. Nothing may leak, and no table may be damaged.
#include "counting_allocator.hpp"
#include "sample_tables.hpp"
#include "subjects.hpp"

namespace keylink::test {
namespace {

class FailingAllocator : public OnDevice {
 protected:
  Options counted() {
    Options result = frugal();
    result.allocator = books.get();
    return result;
  }

  /// Runs `call` once for each of its allocations, and then lets it succeed. It gets a fresh copy
  /// of `table` each time, of which `whole` must hold afterwards.
  void refuse_each(const Table& table, const std::function<void(const Table&)>& call,
                   const std::function<bool(const Table&)>& whole) {
    int n = 0;
    for (bool refused = true; refused; ++n) {
      ASSERT_TRUE(books.balanced());
      const Table copy = table.to(device(), counted());
      refused = books.refuse(n, [&] { call(copy); });
      ASSERT_TRUE(whole(copy)) << "allocation " << n;
    }
    EXPECT_TRUE(books.balanced());
    EXPECT_GT(n, 1) << "the call allocates nothing";
  }

  template <class Key>
  void refuse_each(const Subject& subject, const std::vector<Key>& keys) {
    books.refuse_each([&] { subject.make(keys); });
    Subject plain = subject;
    plain.options.allocator = {};
    // The allocator hands out junk, so this shows that every byte of a block is written.
    EXPECT_TRUE(subject.bytes(subject.make(keys)) == plain.bytes(plain.make(keys)));
  }

  CountingAllocator books;
};
INSTANTIATE_TEST_SUITE_P(On, FailingAllocator, testing::Bool(), device_name);

TEST_P(FailingAllocator, InEveryBuild) {
  for (const Subject& subject : subjects(counted(), true)) {
    SCOPED_TRACE(subject);
    if (!subject.needs_order()) {
      refuse_each(subject, shuffled(100));
      refuse_each(subject, shuffled<Wide>(100));
    } else if (subject.options.layout == Layout::trie) {
      refuse_each(subject, combinations(9, 4));
    } else {
      refuse_each(subject, sorted(shuffled(100)));
      if (subject.type == Subject::kChunks) refuse_each(subject, sorted(shuffled<Wide>(50)));
    }
  }
}

TEST_P(FailingAllocator, InEveryCopyAndLoad) {
  for (const SampleTable& sample : sample_tables(Device::cpu())) {
    SCOPED_TRACE(sample.name);
    const auto saved = sample.table.serialize();
    const auto block = put(saved);
    books.refuse_each([&] { sample.table.to(device(), counted()); });
    books.refuse_each([&] { Table::deserialize(saved.data(), saved.size(), counted()); });
    books.refuse_each([&] { Table::borrow(block.data(), sample.table.nbytes(), counted()); });
  }
}

TEST_P(FailingAllocator, InEveryLookupThatCopiesItsQueries) {
  const Keys keys = combinations(3, 1);
  Keys swapped = keys;
  for (std::uint64_t& key : swapped) key = __builtin_bswap64(key);
  keylink_array queries = span(swapped).array();
  queries.dtype.big_endian = 1;
  for (const Subject& subject : subjects(options(), true)) {
    SCOPED_TRACE(subject);
    const Table table = subject.make(keys);
    const auto ask = [&](const Table& copy) {
      if (subject.type == Subject::kCounter) {
        return check(keylink_counter_add(copy.handle(), &queries, nullptr));
      }
      EXPECT_EQ(subject.ask_in_c(copy, queries), subject.answers(counting(keys.size())));
    };
    refuse_each(table, ask,
                [&](const Table& copy) { return copy.serialize() == table.serialize(); });
  }
}

TEST_P(FailingAllocator, InEveryCallOnAMutableTable) {
  using Map = HashMap<std::uint64_t, std::uint64_t>;
  const Keys keys = shuffled(50);
  const Keys more = shuffled(3000, keys.size());
  Map map(0, options());
  Map other(0, options());
  map.insert(keys, keys);
  other.insert(more, more);
  Keys out(keys.size());
  const std::function<void(Map)> calls[] = {
      [&](Map copy) { copy.insert(more, more); }, [&](Map copy) { copy.merge(other); },
      [&](Map copy) { copy.reserve(1000); },      [&](Map copy) { copy.rehash(); },
      [&](const Map& copy) { copy.size(); },      [&](const Map& copy) { copy.statistics(); },
      [&](const Map& copy) { copy.keys(out); },   [&](const Map& copy) { copy.freeze(counted()); }};
  // It keeps its keys, and can still take the others.
  const auto whole = [&](const Table& table) {
    Map copy(table);
    const bool kept = copy.get(keys, 0) == keys;
    copy.insert(more, more);
    return kept && copy.get(more, 0) == more && copy.size() == 3050;
  };
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    refuse_each(
        map, [&](const Table& copy) { call(Map(copy)); }, whole);
  }
}

TEST_P(FailingAllocator, InEveryOtherCallOnAMultiMap) {
  using Multi = MultiMap<std::uint64_t, std::uint64_t>;
  const Keys keys{4, 2, 4};
  const Multi map(keys, keys, options());
  const auto whole = [&](const Table& copy) { return copy.serialize() == map.serialize(); };
  refuse_each(
      map, [&](const Table& copy) { Multi(copy).extend(keys, keys, counted()); }, whole);
  refuse_each(
      map,
      [&](const Table& copy) {
        Multi(copy).key_at(put(Positions{1, 0}), put(Keys(2)));
      },
      whole);
}

}  // namespace
}  // namespace keylink::test
