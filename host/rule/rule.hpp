// The conditions that make a rule. Each gives a new automaton, as in <keylink/rule.h>.
#pragma once

#include <keylink/rule.h>

#include "rule/automaton.hpp"

struct keylink_rule {
  keylink::host::Automaton automaton;
};

namespace keylink::host {

Automaton all_keys(i64 sites, const std::int64_t* values, const std::int64_t* bits);
Automaton with_sum(const Automaton& rule, const keylink_sum& sum);
Automaton without_pattern(const Automaton& rule, i64 count, const std::int64_t* sites,
                          const std::int64_t* values);
Automaton union_of(const Automaton& first, const Automaton& second);

}  // namespace keylink::host
