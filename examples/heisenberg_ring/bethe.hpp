#pragma once

#include <cmath>
#include <vector>

/// The exact ground-state energy of a ring with an even number of sites, from the Bethe equations
///   sites * atan(2 x[j]) = pi * (j - (magnons - 1) / 2) + sum over k of atan(x[j] - x[k]).
inline double bethe_energy(int sites) {
  constexpr int kSweeps = 200;
  const int magnons = sites / 2;
  const double pi = std::acos(-1.0);
  std::vector<double> roots(magnons);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    const std::vector<double> previous = roots;
    for (int j = 0; j < magnons; ++j) {
      double phase = pi * (j - (magnons - 1) / 2.0);
      for (const double root : previous) phase += std::atan(previous[j] - root);
      roots[j] = std::tan(phase / sites) / 2;
    }
  }
  double energy = sites / 4.0;
  for (const double root : roots) energy -= 2 / (4 * root * root + 1);
  return energy;
}
