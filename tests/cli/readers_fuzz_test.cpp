#include <gtest/gtest.h>

#include <random>

#include "quote.hpp"
#include "reader_invariants.hpp"
#include "samples.hpp"

namespace {

/// Exactly sized, so that AddressSanitizer sees a read past the end.
std::vector<char> mutated(std::string file, std::mt19937& random) {
  constexpr std::string_view kLikely = "0123456789-+xb \r\n,()'L.;\t\"#%eE=";
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (file.size() + 1);
    const char byte = random() % 4 == 0 ? char(random()) : kLikely[random() % kLikely.size()];
    file.replace(at, random() % 2, random() % 3, byte);
    if (random() % 16 == 0) file.resize(at);
  }
  return {file.begin(), file.end()};
}

TEST(Readers, SurviveDamagedFiles) {
  const std::vector<std::string> seeds{
      "\xef\xbb\xbf 12\r\n\n-0x7f\n0b11\n",
      "0xffffffffffffffffffffffffffffffff\n18446744073709551615",
      "sep=;\nTitle;\n;\nid;\"a;b\"\n1.000;2,0;\n-3;=\"4\" # end\n",
      "% note\n,a,b\n0,\"1,234,567\",2.5e+01\n1,5,6\n",
      "\t0\n0\t1\n1\t1e3\n",
      "%%MatrixMarket\n2 2 1\n1 '2' 3.0\n",
      "1,234\n5,678\n",
      "x\n0.5\nnan\n-1e-3\n",
      std::string("\xff\xfe"
                  "1\0\t\0"
                  "2\0\n\0",
                  10),
      npy("<u4", "(3,)", "aaaabbbbcccc"),
      npy(">i2", "(2, 3)", "aabbccddeeff", "True", 2)};
  std::mt19937 random(7);
  for (int round = 0; round < 30000; ++round) {
    const std::vector<char> bytes = mutated(seeds[round % seeds.size()], random);
    const std::string_view file(bytes.data(), bytes.size());
    ASSERT_TRUE(text_is_read_faithfully(file) && values_are_whole_items(file) &&
                npy_is_read_faithfully(file))
        << keylink::cli::hex(file);
  }
}

TEST(Readers, ReadRowsBackInEveryDialect) {
  std::mt19937_64 random(11);
  const auto any_of = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  for (int round = 0; round < 3000; ++round) {
    const std::string separator = any_of({",", ", ", ";", "\t", " ", "   ", "|"});
    const std::string ending = any_of({"\n", "\r\n", "\r", separator + "\n", " # note\n"});
    const std::string quote = any_of({"", "\"", "'"});
    const std::string suffix = any_of({"", ".0", "e0", ".000000"});
    const std::size_t width = 1 + random() % 4;
    std::string file = any_of({"", "\xef\xbb\xbf"}) + any_of({"", "# 1,2\n", "My keys\n\n"});
    const auto add_line = [&](const auto& field) {
      for (std::size_t column = 0; column < width; ++column) {
        file.append(column == 0 ? "" : separator).append(quote).append(field()).append(quote);
      }
    };
    if (random() % 2 == 0) {
      add_line([] { return "name"; });
      file += '\n';
    }
    std::vector<std::int64_t> numbers;
    for (auto rows = 1 + random() % 4; rows > 0; --rows) {
      add_line([&] {
        const auto bits = static_cast<std::int64_t>(random());
        // The first has four digits or more, so that no line of commas could be one number.
        numbers.push_back(numbers.empty() ? -1000 - (bits & 0xffff) : bits >> (11 + random() % 53));
        return std::to_string(numbers.back()) + suffix;
      });
      file += ending + any_of({"", "", "\n", ";\n", "% 7\n"});
    }
    keylink::cli::Items items;
    ASSERT_EQ(error_of([&] { items = keylink::cli::read_text(file, std::nullopt); }), "no error")
        << file;
    ASSERT_EQ(items.bytes(), bytes_of(numbers)) << file;
    ASSERT_EQ(items.count(), numbers.size() / width) << file;
  }
}

}  // namespace
