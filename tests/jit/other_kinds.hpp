// The kernels of mutable tables, multimaps and counters, against the bulk calls.
#pragma once

#include <keylink/hash_map.hpp>

#include "runner.hpp"

inline Operation update_by(keylink::Op op) { return Operation(kUpdate + int(op)); }

/// Runs each such kernel that the runner has.
void compare_other_kinds(const Runner& runner);
