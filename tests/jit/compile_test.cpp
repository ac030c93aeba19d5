#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "sources.hpp"
#include "text.hpp"

namespace {

namespace jit = keylink::jit;
using jit::Format;

constexpr const char* kTwoTables = R"(
  #include <keylink/exports.h>
  extern "C" __global__ void join(keylink_view ids, keylink_view states, keylink_view weights,
                                  const unsigned* keys, unsigned long long* out) {
    const long long row = keylink_index_find_u32(&ids, keys[threadIdx.x]);
    const long long column = keylink_index_find_i64(&states, row);
    out[threadIdx.x] = keylink_map_get_i64(&weights, column, 0);
  })";

jit::CompileOptions two_table_options() {
  jit::CompileOptions options;
  options.arch = 90;
  options.modules = {"index_32", "index_64", "map_64"};
  return options;
}

bool is_cubin(const std::string& bytes) { return bytes.rfind("\177ELF", 0) == 0; }

const char* access_by(const std::string& module) {
  if (has(module, "hash") || has(module, "counter")) return "atom.cas";
  if (has(module, "builder")) return "atom.add";
  return has(module, "slots") ? "st.relaxed" : "ld.global.nc";
}

class Kernels : public testing::TestWithParam<std::string> {
 protected:
  static void expect_inlined_with(jit::CompileOptions options) {
    options.output = Format::ptx;
    const jit::Code code = jit::compile(kKernelsText, options);
    expect_inlined(code.bytes, access_by(GetParam()));
    EXPECT_EQ(code.compile_log, "");
  }
};

TEST_P(Kernels, InlineLtoIr) { expect_inlined_with(options_for(GetParam(), 90)); }

TEST_P(Kernels, InlineTheHeader) { expect_inlined_with(header_options_for(GetParam(), 90)); }

INSTANTIATE_TEST_SUITE_P(Each, Kernels, testing::ValuesIn(sampled_modules()),
                         [](const auto& info) { return info.param; });

TEST(Compile, KernelsInlineBitcode) {
  if (*kPtxFromBitcode == '\0') GTEST_SKIP() << "built without clang 14";
  expect_inlined(kPtxFromBitcode);
}

TEST(Compile, InlinesSeveralTablesAndWidthsInOneKernel) {
  jit::CompileOptions options = two_table_options();
  options.output = Format::ptx;
  for (const int arch : {75, 90}) {
    options.arch = arch;
    const std::string ptx = jit::compile(kTwoTables, options).bytes;
    expect_inlined(ptx);
    EXPECT_TRUE(has(ptx, ".target sm_" + std::to_string(arch)));
  }
}

TEST(Compile, ServesVoltaUnderCuda12) {
  jit::CompileOptions options = options_for("index_32", 70);
  if (CUDA_MAJOR > 12) {
    return expect_error([&] { jit::compile(kKernelsText, options); }, KEYLINK_JIT_ERROR,
                        {"NVRTC", "compute capability 70"});
  }
  EXPECT_TRUE(has(jit::emit("hash_64", Format::ptx, {70, ""}), ".target sm_70"));
  options.modules = jit::modules();
  options.compiler_options = {"-DCHOSEN=SAMPLE"};
  EXPECT_TRUE(is_cubin(jit::compile(kKernelsText, options).bytes));
}

TEST(Compile, LinksAModuleThatIsNamedTwiceOnce) {
  jit::CompileOptions options = two_table_options();
  options.modules.emplace_back("index_32");
  options.link_format = Format::ptx;
  EXPECT_TRUE(is_cubin(jit::compile(kTwoTables, options).bytes));
  for (const std::string& module : jit::modules()) options.modules.push_back(module);
  options.link_format = Format::ltoir;
  EXPECT_TRUE(is_cubin(jit::compile(kTwoTables, options).bytes));
}

TEST(Compile, KeepsDebugInformation) {
  jit::CompileOptions options = two_table_options();
  options.compiler_options = {"-G"};
  EXPECT_TRUE(has(jit::compile(kTwoTables, options).bytes, ".debug_info"));
  options.output = Format::ptx;
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_INVALID_ARGUMENT, {"cubin"});
}

TEST(Compile, PassesOnOptionsHeadersAndLogs) {
  jit::CompileOptions options;
  options.arch = 80;
  options.name = "mine.cu";
  options.headers = {{"hash.hpp", "#define NAME from_my_header"}};
  options.compiler_options = {"-DVALUE=3"};
  options.linker_options = {"-Xptxas=-v"};
  const jit::Code code = jit::compile(R"(
    #include <keylink/device/views.hpp>
    #include "hash.hpp"
    extern "C" __global__ void NAME(int* out) { int idle; *out = VALUE; })",
                                      options);
  EXPECT_TRUE(has(code.bytes, "from_my_header"));
  EXPECT_TRUE(has(code.compile_log, "mine.cu(4)")) << code.compile_log;
  EXPECT_TRUE(has(code.link_log, "registers")) << code.link_log;
}

TEST(Compile, ErrorsCarryTheLogs) {
  expect_error([] { jit::compile("\n__global__ void f() { nonsense(); }", two_table_options()); },
               KEYLINK_JIT_ERROR, {"kernel.cu(2)", "nonsense"});
  jit::CompileOptions options = two_table_options();
  options.modules.pop_back();
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_JIT_ERROR,
               {"keylink_map_get_i64"});
  options = two_table_options();
  options.linker_options = {"-no-such-option"};
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_JIT_ERROR, {"-no-such-option"});
}

TEST(Compile, NamesALibraryThatIsMissingOrWrong) {
  jit::CompileOptions options = two_table_options();
  options.nvjitlink_path = "/no/such/linker.so";
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_JIT_ERROR,
               {"cannot load libnvJitLink", "/no/such/linker.so"});
  options = two_table_options();
  options.nvrtc_path = "libm.so.6";
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_JIT_ERROR,
               {"libm.so.6", "nvrtcVersion"});
}

TEST(Compile, NamesBothVersionsWhenTheLinkerIsOlder) {
  jit::CompileOptions options = two_table_options();
  options.nvjitlink_path = std::filesystem::canonical("/proc/self/exe").parent_path() / OLD_LINKER;
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_JIT_ERROR,
               {"nvJitLink 11.8", "the code of NVRTC 1", "Give the path"});
}

TEST(Compile, RefusesBadArguments) {
  expect_error([] { jit::compile(kTwoTables, {}); }, KEYLINK_INVALID_ARGUMENT, {"arch"});
  jit::CompileOptions options = two_table_options();
  options.modules = {"index_64=1 -DX"};
  expect_error([&] { jit::compile(kTwoTables, options); }, KEYLINK_INVALID_ARGUMENT, {"no module"});

  keylink_compile_options raw{};
  raw.size = sizeof raw;
  raw.arch = 90;
  keylink_code* code = nullptr;
  EXPECT_EQ(keylink_compile(nullptr, &raw, &code), KEYLINK_INVALID_ARGUMENT);
  raw.module_count = 1;
  EXPECT_EQ(keylink_compile("", &raw, &code), KEYLINK_INVALID_ARGUMENT);
  EXPECT_STREQ(keylink_last_error(), "options.modules is NULL");
}

}  // namespace
