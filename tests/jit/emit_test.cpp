#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources.hpp"
#include "text.hpp"

namespace {

namespace jit = keylink::jit;
using jit::Format;

/// The names that the manual promises for a module.
std::set<std::string> promised(const std::string& module) {
  static const std::map<std::string, std::vector<std::string>> kParts{
      {"index", {"find", "contains", "key_at"}},
      {"map", {"get", "address", "contains", "key_at"}},
      {"hash", {"update", "find", "erase"}},
      {"multimap", {"count", "range"}},
      {"counter", {"add"}},
      {"builder", {"insert"}},
      {"32", {"u32", "i32"}},
      {"64", {"u64", "i64"}},
      {"128", {"u128", "i128"}},
      {"row", {"row"}}};
  if (module == "slots_any") {
    return {"keylink_slots_count", "keylink_slots_bytes", "keylink_slots_read",
            "keylink_slots_place", "keylink_slots_clear"};
  }
  const std::string kind = module.substr(0, module.find('_'));
  std::vector<std::string> operations = kParts.at(kind);
  if (kind == "index" && module != "index_row") operations.emplace_back("lower_bound");
  std::set<std::string> names;
  for (const std::string& operation : operations) {
    for (const std::string& type : kParts.at(module.substr(kind.size() + 1))) {
      names.insert(("keylink_" + kind).append("_").append(operation).append("_").append(type));
    }
  }
  return names;
}

class Module : public testing::TestWithParam<std::string> {};
class SampledModule : public Module {};

TEST_P(Module, PtxDefinesExactlyItsExports) {
  const std::string ptx = jit::emit(GetParam(), Format::ptx);
  EXPECT_TRUE(has(ptx, ".target sm_75"));
  EXPECT_EQ(identifiers(ptx, "keylink_", ".visible"), promised(GetParam()));
  EXPECT_EQ(identifiers(ptx, "_Z", ".visible"), std::set<std::string>{});
  // NVRTC makes its pools of constants weak, under names that no other module has.
  for (const std::string& name : identifiers(ptx, "_Z", ".weak")) {
    EXPECT_TRUE(has(name, "_GLOBAL__N_") && has(name, "keylink_" + GetParam() + "_cu")) << name;
  }
  EXPECT_EQ(identifiers(ptx, "func", ".weak"), std::set<std::string>{});
  EXPECT_FALSE(has(ptx, ".extern"));
}

// Bitcode ends in a string table of its symbols, one directly after another.
TEST_P(Module, BitcodeNamesExactlyItsExports) {
  const std::string bitcode = jit::emit(GetParam(), Format::bitcode);
  EXPECT_EQ(bitcode.substr(0, 4), "BC\xc0\xde");
  std::size_t symbols = 0;
  for (auto at = bitcode.find("keylink_"); at != std::string::npos;
       at = bitcode.find("keylink_", at + 1)) {
    ++symbols;
  }
  EXPECT_EQ(symbols, promised(GetParam()).size());
  for (const std::string& name : promised(GetParam())) EXPECT_TRUE(has(bitcode, name)) << name;
  EXPECT_FALSE(has(bitcode, "_ZN7keylink"));
}

// LTO-IR cannot be read, so this asks the linker which of all the exports a module lacks.
TEST_P(SampledModule, LtoIrDefinesExactlyItsExports) {
  std::string source = "#include <keylink/exports.h>\n";
  source += "extern \"C\" __global__ void addresses(void** out) {\n";
  std::set<std::string> others;
  for (const std::string& module : jit::modules()) {
    for (const std::string& name : promised(module)) {
      source.append("*out++ = (void*)&").append(name).append(";\n");
      if (module != GetParam()) others.insert(name);
    }
  }
  jit::CompileOptions options;
  options.arch = 75;
  options.modules = {GetParam()};
  options.output = Format::ptx;
  const std::string ptx = jit::compile(source + "}", options).bytes;
  EXPECT_EQ(identifiers(ptx, "keylink_", ".extern"), others);
}

INSTANTIATE_TEST_SUITE_P(Each, Module, testing::ValuesIn(jit::modules()),
                         [](const auto& info) { return info.param; });
INSTANTIATE_TEST_SUITE_P(Each, SampledModule, testing::ValuesIn(sampled_modules()),
                         [](const auto& info) { return info.param; });

TEST(Emit, ListsTheModules) {
  std::vector<std::string> expected;
  for (const std::string kind : {"index_", "map_", "hash_", "multimap_", "counter_", "builder_"}) {
    for (const char* width : {"32", "64", "128", "row"}) expected.push_back(kind + width);
  }
  expected.insert(expected.end() - 4, "slots_any");
  EXPECT_EQ(jit::modules(), expected);
  EXPECT_EQ(keylink_module_name(-1), nullptr);
}

TEST(Emit, TargetsTheGivenArchitecture) {
  EXPECT_TRUE(has(jit::emit("index_row", Format::ptx, {90, ""}), ".target sm_90"));
}

TEST(Emit, LtoIrHasItsMagicNumber) {
  EXPECT_EQ(jit::emit("index_row", Format::ltoir).substr(0, 4), "\xed\x43\x4e\x7f");
}

TEST(Emit, HeaderAndSourceStandAloneAndTogether) {
  EXPECT_FALSE(has(jit::header(), "#include"));
  EXPECT_FALSE(has(jit::source(), "#include"));
  jit::CompileOptions options;
  options.arch = 80;
  options.modules = {"index_32"};
  options.output = Format::ptx;
  const jit::Code code = jit::compile(jit::header() + jit::source() + R"(
    extern "C" __global__ void both(keylink::IndexView<unsigned> index, long long* out) {
      out[0] = index.find(threadIdx.x) + keylink_index_find_u32(&index.raw, blockIdx.x);
    })",
                                      options);
  expect_inlined(code.bytes);
}

TEST(Emit, NeedsNvrtcOnlyForLtoIrAndPtx) {
  const jit::EmitOptions missing{0, "/no/such/libnvrtc.so"};
  for (const Format format : {Format::bitcode, Format::header, Format::source}) {
    EXPECT_FALSE(jit::emit("map_64", format, missing).empty());
  }
  expect_error([&] { jit::emit("map_64", Format::ltoir, missing); }, KEYLINK_JIT_ERROR,
               {"cannot load libnvrtc", "/no/such/libnvrtc.so", "CUDA toolkit"});
}

TEST(Emit, RefusesBadArguments) {
  expect_error([] { jit::emit("index_48", Format::bitcode); }, KEYLINK_INVALID_ARGUMENT,
               {"index_48", "index_64"});
  expect_error([] { jit::emit("index_64", Format::cubin); }, KEYLINK_INVALID_ARGUMENT, {"format"});
  expect_error(
      [] {
        jit::emit("index_64", Format::ptx, {62, ""});
      },
      KEYLINK_INVALID_ARGUMENT, {"62", "70"});
  expect_error([] { jit::emit("index_64", Format::ptx, {76, ""}); }, KEYLINK_JIT_ERROR, {"76"});
  keylink_code* code = nullptr;
  EXPECT_EQ(keylink_emit(nullptr, KEYLINK_FORMAT_PTX, nullptr, &code), KEYLINK_INVALID_ARGUMENT);
  EXPECT_EQ(code, nullptr);
  EXPECT_EQ(keylink_emit("map_32", KEYLINK_FORMAT_PTX, nullptr, nullptr), KEYLINK_INVALID_ARGUMENT);
}

}  // namespace
