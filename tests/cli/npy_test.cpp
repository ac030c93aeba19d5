#include <gtest/gtest.h>

#include <cstdint>
#include <utility>

#include "dtype.hpp"
#include "samples.hpp"

namespace keylink::cli {
namespace {

TEST(Npy, ReadsEveryVersionInPlace) {
  const std::string data = bytes_of<std::int32_t>({5, -6, 7});
  for (const char version : {'\1', '\2', '\3'}) {
    const std::string file = npy("<i4", "(3,)", data, "False", version);
    const Items items = read_npy(file);
    EXPECT_EQ(items.bytes(), data);
    EXPECT_EQ(items.bytes().data(), &file[file.size() - data.size()]);
  }
}

TEST(Npy, ReadsEveryType) {
  const std::vector<std::pair<std::string, std::string>> types{
      {"|u1", "uint8"},  {"|i1", "int8"},       {">i2", "int16"}, {"<u4", "uint32"},
      {">u8", "uint64"}, {"<f4", "float32"},    {"|b1", "bool"},  {"|S12", "bytes12"},
      {"|V3", "bytes3"}, {"<c16", "complex128"}};
  for (const auto& [descr, name] : types) {
    const Items items = read_npy(npy(descr, "(0,)", ""));
    EXPECT_EQ(type_name(items.type), name);
    EXPECT_EQ(items.type.big_endian != 0, descr[0] == '>');
    EXPECT_TRUE(compatible(parse_dtype(name).value(), items.type));
  }
}

TEST(Npy, ReadsRowsInBothOrders) {
  const std::string rows = bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6});
  for (const std::string& file :
       {npy("<i2", "(2, 3)", rows),
        npy("<i2", "(2L, 3L)", bytes_of<std::int16_t>({1, 4, 2, 5, 3, 6}), "True"),
        npy_with_header(R"({"shape":(2,3),"fortran_order":False,"descr":"<i2"})", rows)}) {
    const Items items = read_npy(file);
    EXPECT_EQ(type_name(items.type), "int16[3]");
    EXPECT_EQ(items.bytes(), rows);
  }
}

TEST(Npy, NamesTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1\n2\n", "not a .npy file"},
      {npy("<u4", "(0,)", "").substr(0, 20), "truncated in its header"},
      {npy("<u4", "(0,)", "", "False", 4), "version 4"},
      {npy("<u4", "(2,)", "1234"), "truncated: the header promises 2 items of 4 bytes, but 4"},
      {npy("<u4", "(1,)", "12345"), "too long"},
      {npy("<u8", "(2305843009213693952,)", ""), "truncated"},
      {npy("<u4", "()", "1234"), "0 dimensions"},
      {npy("|u1", "(1, 1, 1)", "1"), "3 dimensions"},
      {npy("|u1", "(4, 0)", ""), "0 columns"},
      {npy("|u1", "(0, 65536)", ""), "65536 columns"},
      {npy("|u1", "(-1,)", ""), "malformed"},
      {npy("|O", "(0,)", ""), R"(dtype "|O")"},
      {npy("<u3", "(0,)", ""), R"(dtype "<u3")"},
      {npy_with_header("{'descr': [('x', '<i4')]}", ""), "structured"},
      {npy_with_header("{'descr': '<i4'}", ""), "lacks"}};
  for (const auto& test : cases) {
    const std::string error = error_of([&] { read_npy(test.first); });
    EXPECT_NE(error.find(test.second), std::string::npos) << error;
  }
}

}  // namespace
}  // namespace keylink::cli
