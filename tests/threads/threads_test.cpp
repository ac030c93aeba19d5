#include <thread>

#include "contention.hpp"

namespace keylink::test {
namespace {

/// Shares the calls among a few threads.
template <class Work>
void run_on_threads(int calls, const Work& work) {
  constexpr int kThreads = 8;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int first = 0; first < kThreads; ++first) {
    threads.emplace_back([&, first] {
      for (int call = first; call < calls; call += kThreads) work(call);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(Threads, ContendForTheSameKeys) {
  check_contention_for_each_width({},
                                  [](int calls, const auto& work) { run_on_threads(calls, work); });
}

TEST(Threads, FillOneCounter) {
  const Keys keys = shuffled(10'000);
  const DistinctCounter<> shared(8);
  run_on_threads(int(keys.size()), [&, view = shared.view()](int i) { view.add(keys[i]); });
  DistinctCounter<> alone(8);
  alone.add(keys);
  EXPECT_EQ(shared.serialize(), alone.serialize());
}

}  // namespace
}  // namespace keylink::test
