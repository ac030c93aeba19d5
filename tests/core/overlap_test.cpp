// Outputs that share memory with the inputs.
#include "counting_allocator.hpp"
#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Overlap);

using Column = Span<std::int64_t>;
constexpr std::int64_t kCount = 100'000;

/// Whether `call(in, out)` answers key k with `answer(k)`, wherever `out` lies over `in`.
template <class Call, class Answer>
void expect_right_answers(Device device, const Call& call, const Answer& answer) {
  Positions expected(kCount);
  for (std::int64_t i = 0; i < kCount; ++i) expected[i] = answer(i);
  const Array<std::int64_t> memory(3 * kCount, device);
  const Column in(memory.data() + kCount, kCount, device);
  const Column outputs[] = {in,
                            {in.data() + 1, kCount, device},
                            {in.data() - 1000, kCount, device},
                            {in.data() + kCount - 1, kCount, device, -8},
                            {in.data(), kCount, device, 16}};
  for (const Column& out : outputs) {
    copy(counting(kCount), in);
    call(in, out);
    Positions answers(kCount);
    copy(out, answers);
    EXPECT_TRUE(answers == expected) << "output " << &out - outputs;
  }
}

TEST_P(Overlap, GivesRightAnswersInEveryBulkCall) {
  const Positions keys = reversed(counting(kCount));
  const auto mirrored = [](std::int64_t key) { return kCount - 1 - key; };
  const auto expect = [&](const char* name, const auto& call, const auto& answer) {
    SCOPED_TRACE(name);
    expect_right_answers(device(), call, answer);
  };
  const Index index(keys, options());
  expect(
      "find", [&](Column in, Column out) { index.find(in, out); }, mirrored);
  expect(
      "key_at", [&](Column in, Column out) { index.key_at(in, out); }, mirrored);
  const FrozenMap frozen(keys, counting(kCount), options());
  expect(
      "get", [&](Column in, Column out) { frozen.get(in, -1, out); }, mirrored);
  const MultiMap multi(Positions{5, 5, 9}, Positions{1, 2, 3}, options());
  expect(
      "count", [&](Column in, Column out) { multi.count(in, out); },
      [](std::int64_t key) { return 2 * (key == 5) + (key == 9); });
  HashMap<std::int64_t, std::int64_t> map(0, options());
  map.insert(keys, counting(kCount));
  expect(
      "mutable get", [&](Column in, Column out) { map.get(in, -1, out); }, mirrored);
  expect(
      "insert", [&](Column in, Column out) { map.insert(in, in, Batch().results(out)); }, mirrored);
  expect(
      "copy", [&](Column in, Column out) { copy(in, out); }, [](std::int64_t key) { return key; });
}

TEST_P(Overlap, CompactsOverItsOwnQueries) {
  HashSet<std::int64_t> set(0, options());
  set.insert(counting(kCount / 2));
  const auto queries = put(reversed(counting(kCount)));
  Positions count(1);
  set.compact(queries, Column(queries.data() + kCount - 1, kCount, device(), -8), count);
  EXPECT_EQ(count[0], kCount / 2);
  const Positions after = fetch(queries);
  const Positions all = counting(kCount);
  EXPECT_TRUE(sorted(Positions(after.begin() + kCount / 2, after.end())) ==
              Positions(all.begin() + kCount / 2, all.end()));
}

TEST_P(Overlap, TakesNoScratchInPlaceOrBetweenColumns) {
  CountingAllocator books;
  Options counted = options();
  counted.allocator = books.get();
  const Index index(Positions{7, 3}, counted);
  const auto rows = put(Positions{3, 0, 7, 0});
  const Column left(rows.data(), 2, device(), 16);
  books.calls = 0;
  index.find(left, Column(rows.data() + 1, 2, device(), 16));
  index.find(left, left);
  EXPECT_EQ(books.calls, 0);
  EXPECT_EQ(fetch(rows), (Positions{1, 1, 0, 0}));
}

}  // namespace
}  // namespace keylink::test
