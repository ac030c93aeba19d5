// The options of `keylink build` that give the keys by a rule.
#pragma once

#include <keylink/rule.hpp>

#include "arguments.hpp"

namespace keylink::cli {

std::vector<Option> rule_options();
bool has_rule_options(const Arguments& arguments);
Rule rule_of(const Arguments& arguments);

}  // namespace keylink::cli
