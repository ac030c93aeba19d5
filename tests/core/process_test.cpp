// Forks and interrupts.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "key_sets.hpp"
#include "on_device.hpp"

namespace keylink::test {
namespace {

KEYLINK_SUITE(Process);

/// Whether `check` holds in a forked child. A child that hangs is ended by its alarm.
template <class Check>
bool holds_in_a_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Fork, LeavesParallelLoopsWorkingInParentChildAndGrandchild) {
  const int threads = omp_get_max_threads();
  omp_set_num_threads(3);
  const Keys keys = shuffled(100'000);
  const auto works = [&] { return Index(keys).find(keys) == counting(keys.size()); };
  ASSERT_TRUE(works());
  EXPECT_TRUE(holds_in_a_child([&] { return works() && holds_in_a_child(works); }));
  EXPECT_TRUE(works());
  omp_set_num_threads(threads);
}

TEST(Fork, MakesAGpuTableAnErrorInTheChildAndLeavesTheCpuWorking) {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
  const Keys keys{4, 1, 2};
  Options on_gpu;
  on_gpu.device = Device::cuda();
  const Index index(keys, on_gpu);
  EXPECT_TRUE(holds_in_a_child([&] {
    return fails(KEYLINK_CUDA_ERROR, {"fork", "spawn"}, [&] { index.find(keys); }) &&
           Device::of(keys.data()) == Device::cpu() && Index(keys).find(2) == 2;
  }));
  EXPECT_EQ(index.find(2), 2);
}

/// Interrupts this thread's calls at the first chance, for as long as it lives.
struct Interrupter {
  Interrupter() {
    keylink_set_interrupt([](void* self) { return ++static_cast<Interrupter*>(self)->asked; },
                          this);
  }
  ~Interrupter() { keylink_set_interrupt(nullptr, nullptr); }
  std::int32_t asked = 0;
};

// One repeated key stands for more than any machine could get through.
TEST(Interrupt, EndsALongCallAndLeavesTheTableWhole) {
  const Interrupter interrupter;
  const std::uint64_t key = 5;
  const auto endless = repeated(key, std::size_t{1} << 39);
  const auto is_cancelled = [](const auto& call) {
    return fails(KEYLINK_CANCELLED, {"interrupted"}, call);
  };
  for (const double factor : {0, 2}) {
    HashMap<std::uint64_t, std::uint64_t> map(4);
    map.set_growth(factor);
    map.insert(Keys{1}, Keys{10});
    EXPECT_TRUE(is_cancelled([&] { map.insert(endless, endless); }));
    EXPECT_EQ(map.get(Keys{1, 5}, 0), (Keys{10, 5}));
    EXPECT_TRUE(is_cancelled([&] { map.erase(endless); }));
    EXPECT_EQ(map.size(), 1);
  }
  EXPECT_TRUE(is_cancelled([&] { DistinctCounter<>().add(endless); }));
}

TEST_P(Process, AShortCallIsNeverAskedToStop) {
  const Index index(Keys{4, 1, 2}, options());
  const Interrupter interrupter;
  EXPECT_EQ(index.find(Keys{2}), Positions{2});
  EXPECT_EQ(interrupter.asked, 0);
}

}  // namespace
}  // namespace keylink::test
