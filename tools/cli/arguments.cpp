#include "arguments.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>

#include "scan.hpp"

namespace keylink::cli {
namespace {

bool is_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && !is_digit(word[1]);
}

std::string long_name(const std::string& name) {
  if (name == "-o") return "--output";
  return name == "-h" ? "--help" : name;
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, const std::vector<Option>& known) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      operands_.insert(operands_.end(), word + 1, words.end());
      break;
    }
    if (!is_option(*word)) {
      operands_.push_back(*word);
      continue;
    }
    const std::size_t equals = word->find('=');
    const std::string name = long_name(word->substr(0, equals));
    const auto option = std::find_if(known.begin(), known.end(),
                                     [&](const Option& other) { return other.name == name; });
    if (option == known.end()) fail<UsageError>("unknown option ", excerpt(name));
    std::string value;
    if (equals != std::string::npos) {
      if (option->value.empty()) fail<UsageError>(name, " takes no value");
      value = word->substr(equals + 1);
    } else if (!option->value.empty()) {
      if (++word == words.end() || is_option(*word)) fail<UsageError>(name, " needs a value");
      value = *word;
    }
    if (has(name) && !option->repeats) fail<UsageError>(name, " is given twice");
    values_.emplace(name, value);
  }
}

const std::string& Arguments::only_operand(const char* what) const {
  if (operands_.size() != 1) fail<UsageError>("give one ", what, ", not ", operands_.size());
  return operands_[0];
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? required(name) : fallback;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  std::vector<std::string> found;
  for (const auto& [option, value] : values_) {
    if (option == name) found.push_back(value);
  }
  return found;
}

const std::string& Arguments::required(const std::string& name) const {
  if (!has(name)) fail<UsageError>(name, " is required");
  return values_.find(name)->second;
}

std::uint64_t Arguments::number(const std::string& name, std::uint64_t most) const {
  if (!has(name)) return 0;
  const std::uint64_t value = as_number<std::uint64_t>(required(name)).value_or(0);
  if (value == 0 || value > most) {
    fail<UsageError>(name, " is ", excerpt(required(name)), "; give a whole number from 1 to ",
                     most);
  }
  return value;
}

Device Arguments::device() const {
  const std::string name = text("--device", "cpu");
  if (name == "cpu") return Device::cpu();
  if (name == "cuda") return Device::cuda();
  std::string_view rest = name;
  const auto ordinal = take(rest, "cuda:") ? take_number<std::uint16_t>(rest) : std::nullopt;
  if (!ordinal || !rest.empty()) {
    fail<UsageError>("--device is ", excerpt(name), "; give cpu, cuda or cuda:N");
  }
  return Device::cuda(*ordinal);
}

Progress Arguments::progress(const std::string& activity) const {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kInterval{2};
  return [activity, quiet = has("--quiet"), last = Clock::now()](std::int64_t done,
                                                                 std::int64_t total) mutable {
    if (quiet || Clock::now() - last < kInterval) return;
    last = Clock::now();
    std::cerr << activity << (total > 0 ? ": " + std::to_string(100 * done / total) + "%" : "")
              << '\n';
  };
}

}  // namespace keylink::cli
