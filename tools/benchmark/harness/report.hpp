// What a case measured, as a line of text and as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Bounds on a figure: what KeyLink must reach, and what tuning aims at.
struct Goal {
  std::optional<double> required;
  std::optional<double> target;
  bool is_ceiling = false;  ///< lower is better

  [[nodiscard]] bool misses(double value, std::optional<double> bound) const {
    return bound && !(is_ceiling ? value <= *bound : value >= *bound);
  }
};

inline Goal at_least(std::optional<double> required, std::optional<double> target = {}) {
  return {required, target, false};
}
inline Goal at_most(std::optional<double> required, std::optional<double> target = {}) {
  return {required, target, true};
}

struct Figure {
  std::string name;
  double value;
  Goal goal;
  bool shown;  ///< in the line of text; the JSON has every figure
};

struct Result {
  std::string name;
  std::string layout;
  std::vector<int> strides;
  std::vector<Figure> figures;
  std::string error;
  double seconds = 0;

  void show(const std::string& figure, double value, Goal goal = {}) {
    figures.push_back({figure, value, goal, true});
  }
  /// Adds a figure that only the JSON has.
  void record(const std::string& figure, double value) {
    figures.push_back({figure, value, {}, false});
  }
};

extern const char* const kLegend;

std::string line(const Result& result);
std::string summary(const std::vector<Result>& results);
void write_json(const std::string& path, const std::string& card,
                const std::vector<Result>& results);

}  // namespace bench
