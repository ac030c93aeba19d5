// Lanczos iteration for the lowest eigenvalue, with two vectors and no stored Krylov basis.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <utility>
#include <vector>

struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> coupling;  ///< of each row to the one before; the first is 0

  /// Whether every eigenvalue exceeds `bound`: all pivots of the shifted matrix are positive.
  [[nodiscard]] bool is_above(double bound) const {
    double pivot = 1;
    for (std::size_t i = 0; i < diagonal.size() && pivot > 0; ++i) {
      pivot = diagonal[i] - bound - coupling[i] * coupling[i] / pivot;
    }
    return pivot > 0;
  }

  [[nodiscard]] double lowest_eigenvalue() const {
    double high = *std::min_element(diagonal.begin(), diagonal.end());
    double low = high - 2 * *std::max_element(coupling.begin(), coupling.end());
    for (int halving = 0; halving < 64; ++halving) {
      const double middle = (low + high) / 2;
      (is_above(middle) ? low : high) = middle;
    }
    return high;
  }
};

struct GroundState {
  double energy = 0;
  int steps = 0;
  double product_seconds = 0;  ///< over all steps
};

/// `ring` holds vectors v and w, with v of norm 1, and has these operations:
///   multiply(b)   w = H v - b w, returning v . w
///   update(a, b)  w = a w + b v, returning w . w
///   swap()        exchanges v and w
template <class Ring>
GroundState lanczos(Ring ring) {
  using Clock = std::chrono::steady_clock;
  constexpr int kMaxSteps = 300;
  constexpr double kSettled = 1e-11;
  constexpr double kExhausted = 1e-8;

  GroundState ground;
  Tridiagonal matrix;
  for (double beta = 0; ground.steps < kMaxSteps; ring.swap()) {
    const auto start = Clock::now();
    const double alpha = ring.multiply(beta);
    ground.product_seconds += std::chrono::duration<double>(Clock::now() - start).count();

    matrix.diagonal.push_back(alpha);
    matrix.coupling.push_back(beta);
    const double previous = std::exchange(ground.energy, matrix.lowest_eigenvalue());
    if (++ground.steps % 10 == 0) {
      std::printf("  step %3d  %.10f\n", ground.steps, ground.energy);
      std::fflush(stdout);
    }

    beta = std::sqrt(ring.update(1, -alpha));
    if (beta < kExhausted || std::abs(ground.energy - previous) < kSettled) break;
    ring.update(1 / beta, 0);
  }
  return ground;
}
