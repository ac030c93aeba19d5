#pragma once

#include <functional>

#include "harness/gpu.hpp"

namespace bench {

/// The vectors of one product with the Heisenberg ring's Hamiltonian. The input has small integers,
/// so that every correct method gives the same bits.
class RingProduct {
 public:
  static constexpr int kSites = 32;

  explicit RingProduct(u64 states);

  /// Times one method of lookup. The first one timed is the reference that the others must match.
  double checked_ms(const char* what,
                    const std::function<void(u64 count, const double* x, double* y)>& multiply);

 private:
  Buffer<double> x_, y_, reference_;
  bool has_reference_ = false;
};

}  // namespace bench
