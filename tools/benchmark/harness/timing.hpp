// Times by the host's clock, for work that has finished when its call returns.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

namespace bench {

constexpr int kRuns = 5;  ///< a figure is the median of this many

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Run>
double wall_ms(const Run& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  const auto stop = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::milli>(stop - start).count();
}

template <class Table>
struct TimedBuild {
  Table table;
  double first_ms;
  double warm_ms;
};

/// Builds once, then again with the pool warm until a budget is spent. Short builds get many runs,
/// since their times vary with the host's load. One table exists at a time.
template <class Build>
auto time_builds(const Build& build) {
  constexpr double kBudgetMs = 100;
  constexpr std::size_t kMostRuns = 51;
  std::optional<decltype(build())> table;
  const auto rebuild = [&] {
    table.reset();
    return wall_ms([&] { table.emplace(build()); });
  };
  const double first = rebuild();
  std::vector<double> warm;
  for (double spent = 0; warm.size() < kMostRuns && spent < kBudgetMs; spent += warm.back()) {
    warm.push_back(rebuild());
  }
  return TimedBuild<decltype(build())>{std::move(*table), first, median(warm)};
}

}  // namespace bench
