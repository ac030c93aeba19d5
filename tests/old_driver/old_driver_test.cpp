// With a driver that is too old, whatever needs a GPU says so, and never runs on the CPU instead.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <filesystem>

#include "key_sets.hpp"
#include "subjects.hpp"

namespace keylink::test {
namespace {

class OldDriver : public testing::Test {
 protected:
  /// CUDA asks for its driver by soname, and gets the one that is already loaded.
  static void SetUpTestSuite() {
    const auto path = std::filesystem::canonical("/proc/self/exe").parent_path() / OLD_DRIVER;
    ASSERT_NE(dlopen(path.c_str(), RTLD_NOW), nullptr) << dlerror();
  }

  static testing::AssertionResult names_both_versions(const std::function<void()>& call) {
    const std::string built =
        std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10);
    return fails(KEYLINK_CUDA_ERROR, {"supports CUDA 11.4", "built with CUDA " + built, "update"},
                 call);
  }

  const Keys keys{1, 2, 4};
  const keylink_array here = span(keys).array();
  const keylink_array there = device_span(keys.data(), keys.size()).array();
};

TEST_F(OldDriver, IsNamedForKeysOrATableOnTheGpu) {
  for (Subject subject : subjects({}, true)) {
    SCOPED_TRACE(subject);
    EXPECT_TRUE(names_both_versions([&] { subject.make_in_c(there, there); }));
    subject.options.device = Device::cuda();
    EXPECT_TRUE(names_both_versions([&] { subject.make_in_c(here, here); }));
  }
}

TEST_F(OldDriver, LeavesTablesOnTheCpuWorking) {
  for (const Subject& subject : subjects({}, true)) {
    SCOPED_TRACE(subject);
    const Table table = subject.make_in_c(here, span(Positions{0, 1, 2}).array());
    EXPECT_TRUE(names_both_versions([&] { table.to(Device::cuda()); }));
    EXPECT_TRUE(names_both_versions([&] { subject.ask_in_c(table, there); }));
    EXPECT_EQ(subject.ask_in_c(table, here), subject.answers({0, 1, 2}));
  }
}

TEST_F(OldDriver, LeavesRangesOfHostMemoryWorking) {
  // Like a std::span, this does not say where its items are.
  const std::basic_string_view<char32_t> anywhere = U"key";
  EXPECT_EQ(span(anywhere).device(), Device::cpu());
}

TEST_F(OldDriver, IsNotTakenForTheLackOfAGpu) {
  EXPECT_TRUE(names_both_versions([] { gpu_count(); }));
  EXPECT_TRUE(names_both_versions([] { Array<int>(1, Device::cuda()); }));
}

}  // namespace
}  // namespace keylink::test
