// CUB's algorithms on the benchmark's buffers.
#pragma once

#include <cstddef>

#include "harness/gpu.hpp"

namespace bench {

/// Runs a CUB algorithm, which must first be asked how much scratch it needs.
template <class Algorithm>
void with_scratch(const Algorithm& run) {
  std::size_t bytes = 0;
  check(run(nullptr, bytes));
  const Buffer<char> scratch(bytes);
  check(run(scratch.data(), bytes));
}

}  // namespace bench
