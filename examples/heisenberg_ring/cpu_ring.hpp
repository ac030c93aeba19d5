// The operations that `lanczos` needs, on the CPU.
#pragma once

#include <cstdint>
#include <vector>

#include "basis.hpp"

class CpuRing {
 public:
  CpuRing(const Basis& basis, int sites)
      : basis_(basis.view()), sites_(sites), v_(basis.size()), w_(basis.size()) {
    v_[basis[neel_state(sites)]] = 1;
  }

  double multiply(double beta) {
    double overlap = 0;
#pragma omp parallel for reduction(+ : overlap)
    for (std::int64_t i = 0; i < basis_.size(); ++i) {
      w_[i] = row_times_v(i) - beta * w_[i];
      overlap += v_[i] * w_[i];
    }
    return overlap;
  }

  double update(double a, double b) {
    double norm = 0;
#pragma omp parallel for reduction(+ : norm)
    for (std::size_t i = 0; i < w_.size(); ++i) {
      w_[i] = a * w_[i] + b * v_[i];
      norm += w_[i] * w_[i];
    }
    return norm;
  }

  void swap() { v_.swap(w_); }

 private:
  [[nodiscard]] double row_times_v(std::int64_t i) const {
    const std::uint64_t state = basis_.key_at(i);
    const int last = sites_ - 1;
    std::uint64_t differing = state ^ (state >> 1 | (state & 1) << last);
    double sum = 0.25 * (sites_ - 2 * __builtin_popcountll(differing)) * v_[i];
    for (; differing != 0; differing &= differing - 1) {
      const std::uint64_t bit = differing & -differing;
      const std::int64_t j = basis_.find(state ^ bit ^ (bit >> last != 0 ? 1 : bit << 1));
      if (j >= 0) sum += 0.5 * v_[j];
    }
    return sum;
  }

  keylink::IndexView<std::uint64_t> basis_;
  int sites_;
  std::vector<double> v_, w_;
};
