// The command line, and the options that several commands share.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <keylink/placement.hpp>

#include "errors.hpp"
#include "quote.hpp"
#include "readers.hpp"

namespace keylink::cli {

struct Option {
  std::string name;   // such as "--layout"
  std::string value;  // how help shows its value; empty for a flag
  std::string help;
  bool repeats = false;
};

/// Options may come anywhere before "--", as `--name value` or `--name=value`. "-o" is "--output".
/// Negative numbers and "-" are operands. Every mistake throws a `UsageError`.
class Arguments {
 public:
  Arguments(const std::vector<std::string>& words, const std::vector<Option>& known);

  const std::vector<std::string>& operands() const { return operands_; }
  /// The operand of a command that takes exactly one.
  const std::string& only_operand(const char* what) const;

  bool has(const std::string& name) const { return values_.count(name) != 0; }
  std::string text(const std::string& name, const std::string& fallback) const;
  const std::string& required(const std::string& name) const;
  /// Each value of an option that repeats.
  std::vector<std::string> all(const std::string& name) const;
  /// A whole number from 1 to `most`, or 0 if the option is absent.
  std::uint64_t number(const std::string& name, std::uint64_t most) const;

  /// The value paired with the word that the option has, or `fallback` if it is absent.
  template <class T>
  T choice(const std::string& name, std::initializer_list<std::pair<const char*, T>> choices,
           T fallback) const {
    if (!has(name)) return fallback;
    std::string words;
    for (const auto& [word, value] : choices) {
      if (required(name) == word) return value;
      words.append(words.empty() ? "" : ", ").append(word);
    }
    fail<UsageError>(name, " is ", excerpt(required(name)), "; give one of ", words);
  }

  /// From --device; by default the CPU.
  Device device() const;
  /// Reports on standard error once the work has lasted a while, unless --quiet.
  Progress progress(const std::string& activity) const;

 private:
  std::vector<std::string> operands_;
  std::multimap<std::string, std::string> values_;
};

}  // namespace keylink::cli
