#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace bench {

class WrongResult : public std::runtime_error {
 public:
  WrongResult(const std::string& what, std::uint64_t wrong, std::uint64_t total)
      : std::runtime_error("WRONG RESULTS from " + what + ": " + std::to_string(wrong) + " of " +
                           std::to_string(total)) {}
};

}  // namespace bench
