#include <gtest/gtest.h>

#include <cstdint>

#include "dtype.hpp"
#include "samples.hpp"

namespace keylink::cli {
namespace {

template <class T>
void expect_items(const std::string& text, const std::vector<T>& expected) {
  const Items items = read_text(text, std::nullopt);
  EXPECT_EQ(type_name(items.type), type_name(dtype_of<T>())) << text;
  EXPECT_EQ(items.bytes(), bytes_of(expected)) << text;
}

std::string error_in(const std::string& text, const char* type = "") {
  return error_of([&] { read_text(text, parse_dtype(type)); });
}

TEST(Text, ReadsEveryBase) {
  expect_items<std::uint64_t>("42\n0x2A\n0X2a\n0b101010\n+42\n042\n-0",
                              {42, 42, 42, 42, 42, 42, 0});
  expect_items<std::int64_t>("-0x10\n-0b1\n3\n", {-16, -1, 3});
}

TEST(Text, IgnoresHowTheFileWasSaved) {
  for (const char* text : {"1\r\n2\r\n", "1\r2", "\xef\xbb\xbf\x31\n2", "\n \n\t1 \n\n  2\t\n\n"}) {
    expect_items<std::uint64_t>(text, {1, 2});
  }
  expect_items<std::uint64_t>("", {});
}

TEST(Text, WidensOnlyWhenItMust) {
  constexpr __uint128_t kOne = 1;
  expect_items<std::uint64_t>("18446744073709551615", {UINT64_MAX});
  expect_items<__int128_t>("-1\n0x8000000000000000", {-1, __int128_t{1} << 63});
  expect_items<std::int64_t>("-9223372036854775808", {INT64_MIN});
  expect_items<__uint128_t>("18446744073709551616", {kOne << 64});
  expect_items<__int128_t>("-1\n9223372036854775808", {-1, __int128_t{1} << 63});
  expect_items<__uint128_t>("340282366920938463463374607431768211455", {~__uint128_t{0}});
  expect_items<__int128_t>("-170141183460469231731687303715884105728", {__int128_t(kOne << 127)});
}

TEST(Text, KeepsToAGivenType) {
  EXPECT_EQ(read_text("-128\n127", parse_dtype("int8")).bytes(), "\x80\x7f");
  EXPECT_EQ(error_in("1\n128", "int8"), "line 2: 128 does not fit in int8");
  EXPECT_EQ(error_in("-129", "int8"), "line 1: -129 does not fit in int8");
  EXPECT_EQ(error_in("0x100000000", "uint32"), "line 1: 4294967296 does not fit in uint32");
  EXPECT_EQ(error_in("-1", "uint128"), "line 1: -1 does not fit in uint128");
  EXPECT_EQ(error_in("1", "complex64"),
            "text holds integers, float32, float64 or bool, not complex64; use .npy or raw");
}

TEST(Text, NamesTheLineAndTheCause) {
  EXPECT_EQ(error_in("1\r\n\r\n2.5"), R"(line 3: "2.5" is not an integer: it has a fraction)");
  EXPECT_EQ(error_in("0b12"), R"(line 1: "0b12" is not an integer: "2" is not a digit in base 2)");
  EXPECT_EQ(error_in("1\n1 2"), R"(line 2: "1 2" has 2 fields, but line 1 has 1)");
  EXPECT_EQ(error_in("-0x"), R"(line 1: "-0x" is not an integer: it has no digits)");
  EXPECT_EQ(error_in("\x1b"),
            R"(line 1: "\x1b" is not an integer: "\x1b" is not a digit in base 10)");
  EXPECT_EQ(error_in("\xff\xfe\x31"), "line 1: the text is UTF-16; save it as UTF-8");
  for (const std::string number :
       {"340282366920938463463374607431768211456", "-170141183460469231731687303715884105729"}) {
    EXPECT_EQ(error_in(number), "line 1: \"" + number + "\" does not fit in 128 bits");
  }
  EXPECT_EQ(error_in("0x80000000000000000000000000000000\n-1"),
            "line 1: 170141183460469231731687303715884105728 does not fit in int128, which the "
            "negative numbers in the file need");
}

}  // namespace
}  // namespace keylink::cli
