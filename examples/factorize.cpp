// Numbers the distinct rows of a table, under a hash and an equality of the program's own.
#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <iostream>
#include <tuple>
#include <vector>

#include <keylink/keylink.hpp>

namespace {

struct Sample {
  std::uint32_t id;
  char grade;
  bool valid;
  std::array<double, 4> readings;
};

// KeyLink mixes the hash again, so it only has to differ between most rows.
struct SampleHash {
  std::uint64_t operator()(const Sample& sample) const {
    std::uint64_t hash = std::uint64_t{sample.id} << 16 | std::uint8_t(sample.grade) << 8 |
                         std::uint8_t(sample.valid);
    for (const double reading : sample.readings) hash = hash * 31 + std::hash<double>{}(reading);
    return hash;
  }
};

// Unlike the default, which compares bits, this takes 0.0 and -0.0 as equal.
struct SampleEqual {
  bool operator()(const Sample& a, const Sample& b) const {
    return std::tie(a.id, a.grade, a.valid, a.readings) ==
           std::tie(b.id, b.grade, b.valid, b.readings);
  }
};

}  // namespace

int main() try {
  const std::vector<Sample> samples{
      {11, 'a', true, {0.0, 2.0, 3.0, 4.0}},
      {11, 'a', false, {0.0, 2.0, 3.0, 4.0}},
      {12, 'b', true, {5.0, 6.0, 7.0, 8.0}},
      {11, 'a', true, {-0.0, 2.0, 3.0, 4.0}},  // equal to the first
      {12, 'b', true, {5.0, 6.0, 7.0, 9.0}},
  };
  std::vector<std::int64_t> codes(samples.size());
  const auto distinct = keylink::factorize<SampleHash, SampleEqual>(samples, codes);

  std::cout << samples.size() << " rows, " << distinct.size() << " distinct\n";
  for (const std::int64_t code : codes) {
    const Sample sample = distinct.key_at(code);
    std::cout << "code " << code << ": " << sample.id << ' ' << sample.grade << ' ' << sample.valid;
    for (const double reading : sample.readings) std::cout << ' ' << reading;
    std::cout << '\n';
  }

  const bool right = codes == std::vector<std::int64_t>{0, 1, 2, 0, 3} &&
                     distinct.find(samples[4]) == 3 && distinct.find(Sample{}) == -1;
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "factorize: " << error.what() << '\n';
  return 1;
}
