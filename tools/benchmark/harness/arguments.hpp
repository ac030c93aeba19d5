#pragma once

#include <string>
#include <vector>

namespace bench {

extern const char* const kUsage;

struct Arguments {
  bool help = false;
  bool list = false;
  std::string json;
  std::vector<std::string> sweeps;
  std::vector<std::string> prefixes;
  std::vector<std::string> skipped;

  /// Throws `std::invalid_argument`.
  explicit Arguments(const std::vector<std::string>& words);

  [[nodiscard]] bool selects(const std::string& name) const;
  /// Throws `std::invalid_argument` if a prefix begins none of the names.
  void require_known(const std::vector<std::string>& names) const;
};

}  // namespace bench
