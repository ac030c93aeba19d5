#include <gtest/gtest.h>

#include <random>

#include "quote.hpp"
#include "readers_hold.hpp"
#include "samples.hpp"

namespace {

/// Exactly sized, so that AddressSanitizer sees a read past the end.
std::vector<char> mutated(std::string file, std::mt19937& random) {
  constexpr std::string_view kLikely = "0123456789-+xb \r\n,()'L";
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::size_t at = random() % (file.size() + 1);
    const char byte = random() % 4 == 0 ? char(random()) : kLikely[random() % kLikely.size()];
    file.replace(at, random() % 2, random() % 3, byte);
    if (random() % 16 == 0) file.resize(at);
  }
  return {file.begin(), file.end()};
}

TEST(Readers, SurviveDamagedFiles) {
  const std::vector<std::string> seeds{"\xef\xbb\xbf 12\r\n\n-0x7f\n0b11\n",
                                       "0xffffffffffffffffffffffffffffffff\n18446744073709551615",
                                       npy("<u4", "(3,)", "aaaabbbbcccc"),
                                       npy(">i2", "(2, 3)", "aabbccddeeff", "True", 2)};
  std::mt19937 random(7);
  for (int round = 0; round < 20000; ++round) {
    const std::vector<char> bytes = mutated(seeds[round % seeds.size()], random);
    const std::string_view file(bytes.data(), bytes.size());
    ASSERT_TRUE(text_holds(file) && npy_holds(file)) << keylink::cli::hex(file);
  }
}

}  // namespace
