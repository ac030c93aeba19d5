#include <thread>

#include "key_sets.hpp"
#include "subjects.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(HostThreads);

TEST_P(HostThreads, BuildQueryAndFailAtOnce) {
  const Keys keys = combinations(14, 7);
  const Keys queries{keys[3000], 0, keys[5]};
  const std::vector<Subject> all = subjects(options(), true);
  std::vector<Table> shared;
  shared.reserve(all.size());
  for (const Subject& subject : all) shared.push_back(subject.make(keys));

  // Each thread builds one type, searches the tables of all, and gets an error of its own.
  const auto work = [&](std::size_t thread) {
    const Subject& own = all[thread];
    EXPECT_TRUE(own.bytes(own.make(keys)) == own.bytes(shared[thread])) << own;
    const Keys twice{thread, thread};
    const keylink_array array = span(twice).array();
    keylink_table* none = nullptr;
    const keylink_status status = keylink_build(&array, nullptr, nullptr, &none);
    for (std::size_t i = 0; i < all.size(); ++i) {
      EXPECT_EQ(all[i].ask_in_c(shared[i], span(queries).array()), all[i].answers({3000, -1, 5}))
          << all[i];
    }
    EXPECT_TRUE(fails(KEYLINK_DUPLICATE_KEY, {"key " + std::to_string(thread) + " "},
                      [&] { check(status); }));
  };
  std::vector<std::thread> threads;
  threads.reserve(all.size());
  for (std::size_t thread = 0; thread < all.size(); ++thread) threads.emplace_back(work, thread);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace keylink::test
