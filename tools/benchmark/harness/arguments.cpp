#include "harness/arguments.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

bool begins(const std::string& text, const std::string& prefix) {
  return text.rfind(prefix, 0) == 0;
}

}  // namespace

const char* const kUsage = R"(usage: keylink-benchmark [options] [CASE...]

Runs the cases whose names begin with a CASE, or all of them, and checks every result.
The exit status is 1 if a case fails or gives a wrong result. A missed goal is only marked.

  --list               print the names of the selected cases
  --skip CASE          leave out the cases whose names begin with CASE
  --json FILE          write every figure to FILE
  --sweep-strides SET  time a trie of spin32, hall14, ring36 or torus36 under strides near its own
)";

Arguments::Arguments(const std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&] {
      if (word + 1 == words.end()) throw std::invalid_argument(*word + " needs a value");
      return *++word;
    };
    if (*word == "--help" || *word == "-h") {
      help = true;
    } else if (*word == "--list") {
      list = true;
    } else if (*word == "--skip") {
      skipped.push_back(value());
    } else if (*word == "--json") {
      json = value();
    } else if (*word == "--sweep-strides") {
      sweeps.push_back(value());
    } else if (begins(*word, "-")) {
      throw std::invalid_argument("unknown option " + *word + "; see --help");
    } else {
      prefixes.push_back(*word);
    }
  }
}

bool Arguments::selects(const std::string& name) const {
  const auto named_by = [&](const std::vector<std::string>& choices) {
    return std::any_of(choices.begin(), choices.end(),
                       [&](const std::string& prefix) { return begins(name, prefix); });
  };
  return (prefixes.empty() ? sweeps.empty() : named_by(prefixes)) && !named_by(skipped);
}

void Arguments::require_known(const std::vector<std::string>& names) const {
  for (const auto* choices : {&prefixes, &skipped}) {
    for (const std::string& prefix : *choices) {
      if (std::none_of(names.begin(), names.end(),
                       [&](const std::string& name) { return begins(name, prefix); })) {
        throw std::invalid_argument("no case begins with '" + prefix + "'; see --list");
      }
    }
  }
}

}  // namespace bench
