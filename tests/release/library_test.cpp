// What a program built on the release needs of today's library, apart from tables for its kernels.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <complex>
#include <fstream>

#include <keylink/jit.hpp>
#include <keylink/keylink.hpp>

#include "files.hpp"

namespace release {
namespace {

TEST(Library, KeepsItsNameAndEverySymbol) {
  void* library = dlopen("libkeylink.so.0", RTLD_NOW | RTLD_NOLOAD);
  ASSERT_NE(library, nullptr);
  std::ifstream symbols(frozen("symbols.txt"));
  ASSERT_TRUE(symbols.is_open());
  for (std::string name; symbols >> name;) EXPECT_NE(dlsym(library, name.c_str()), nullptr) << name;
  dlclose(library);
}

TEST(Library, OpensAndGrowsTheSavedComplexHashMap) {
  using Complex = std::complex<float>;
  auto map = keylink::HashMap<std::int64_t, Complex>::load(frozen("hash_map_complex64.keylink"));
  const auto expect_contents = [&] {
    EXPECT_EQ(map.size(), 100);
    for (int i = 0; i < 100; ++i) {
      const std::int64_t key = i * 7919 % 1009 - 500;
      Complex by_view(-1);
      EXPECT_TRUE(map.view().find(key, by_view));
      EXPECT_EQ(by_view, Complex(i, -0.5F * i));
      EXPECT_EQ(map.get(key, Complex(-1)), by_view);
    }
    EXPECT_FALSE(map.contains(1000));
  };
  expect_contents();
  map.reserve(10 * map.capacity());
  expect_contents();
}

TEST(Library, CompilesAKernelThatWasWrittenForTheRelease) {
  keylink::jit::CompileOptions options;
  options.arch = 75;
  options.modules = {"index_row"};
  options.output = keylink::jit::Format::ptx;
  options.headers = {{"row.h", "struct Row { int x, y, z; };"}};
  const auto code = keylink::jit::compile(R"(
    #include <keylink/exports.h>
    #include "row.h"
    extern "C" __global__ void look_up(keylink_view index, const Row* row, long long* position) {
      *position = keylink_index_find_row(&index, row, sizeof *row);
    })",
                                          options);
  EXPECT_NE(code.bytes.find(".entry look_up"), std::string::npos);
  EXPECT_EQ(code.bytes.find(".extern"), std::string::npos);
}

}  // namespace
}  // namespace release
