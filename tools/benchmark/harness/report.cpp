#include "harness/report.hpp"

#include <cmath>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include <keylink/keylink.h>

namespace bench {
namespace {

/// The line of a failed case is cut here, since an error may hold a compiler's whole log.
constexpr std::size_t kMaxLine = 199;

std::string compact(double value) {
  if (value >= 100 && value < 1e15) return std::to_string(std::llround(value));
  std::ostringstream out;
  out << std::setprecision(3) << value;
  return out.str();
}

std::string joined(const std::vector<int>& numbers) {
  std::string text;
  for (const int number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
  return "[" + text + "]";
}

std::string json_string(const std::string& text) {
  std::string escaped = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c >= 0 && c < ' ' ? ' ' : c;
  }
  return escaped + '"';
}

std::string json_number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return "null";
  std::ostringstream out;
  out << std::setprecision(12) << *value;
  return out.str();
}

void write_figure(std::ostream& out, const Figure& figure) {
  const Goal& goal = figure.goal;
  out << json_string(figure.name) << R"(: {"value": )" << json_number(figure.value);
  if (goal.required || goal.target) {
    out << R"(, "bound": )" << json_string(goal.is_ceiling ? "at most" : "at least")
        << R"(, "required": )" << json_number(goal.required) << R"(, "target": )"
        << json_number(goal.target) << R"(, "met": )" << std::boolalpha
        << !goal.misses(figure.value, goal.required);
  }
  out << '}';
}

void write_result(std::ostream& out, const Result& result) {
  out << R"({"name": )" << json_string(result.name) << R"(, "layout": )"
      << json_string(result.layout) << R"(, "strides": )" << joined(result.strides)
      << R"(, "seconds": )" << json_number(result.seconds) << R"(, "error": )"
      << (result.error.empty() ? "null" : json_string(result.error)) << R"(, "figures": {)";
  const char* separator = "\n    ";
  for (const Figure& figure : result.figures) {
    write_figure(out << separator, figure);
    separator = ",\n    ";
  }
  out << "}}";
}

}  // namespace

const char* const kLegend =
    "Rates are G/s, and a/b is how many times as fast a is. !x marks a missed goal x, and ~x a "
    "missed tuning target.";

std::string line(const Result& result) {
  std::string text = result.name;
  if (!result.error.empty()) text += " FAILED (" + result.error + ")";
  if (!result.layout.empty()) text += " " + result.layout;
  if (!result.strides.empty()) text += joined(result.strides);
  for (const auto& [name, value, goal, shown] : result.figures) {
    if (!shown) continue;
    text += " " + name + "=" + compact(value);
    if (goal.misses(value, goal.required)) {
      text += "!" + compact(*goal.required);
    } else if (goal.misses(value, goal.target)) {
      text += "~" + compact(*goal.target);
    }
  }
  return result.error.empty() ? text : text.substr(0, kMaxLine);
}

std::string summary(const std::vector<Result>& results) {
  int failed = 0;
  int goals = 0;
  int targets = 0;
  double seconds = 0;
  for (const Result& result : results) {
    failed += result.error.empty() ? 0 : 1;
    seconds += result.seconds;
    for (const Figure& figure : result.figures) {
      goals += figure.goal.misses(figure.value, figure.goal.required) ? 1 : 0;
      targets += figure.goal.misses(figure.value, figure.goal.target) ? 1 : 0;
    }
  }
  std::ostringstream out;
  out << results.size() << " run in " << compact(seconds) << " s; " << failed << " failed; missed "
      << goals << " goals and " << targets << " tuning targets";
  return out.str();
}

void write_json(const std::string& path, const std::string& card,
                const std::vector<Result>& results) {
  std::ofstream out(path);
  out << R"({"version": )" << json_string(keylink_version()) << R"(, "card": )" << json_string(card)
      << R"(, "cases": [)";
  const char* separator = "\n  ";
  for (const Result& result : results) {
    write_result(out << separator, result);
    separator = ",\n  ";
  }
  out << "\n]}\n" << std::flush;
  if (!out) throw std::runtime_error("cannot write " + path);
}

}  // namespace bench
