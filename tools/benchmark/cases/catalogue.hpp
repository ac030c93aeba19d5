// Every case, with its name and goals.
#pragma once

#include <vector>

#include "cases/cases.hpp"

namespace bench {

struct Case {
  std::string name;
  std::function<void(Result&)> run;
  bool needs_gpu = true;
};

std::vector<Case> all_cases();

/// Throws `std::invalid_argument` if there is none.
Basis basis_named(const std::string& name);

}  // namespace bench
