#pragma once

#include "rule/automaton.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// As `keylink_rule_build`.
keylink_table build_from_rule(const Automaton& rule, keylink_dtype key_type,
                              keylink_options options);

}  // namespace keylink::host
