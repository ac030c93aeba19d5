#include "rule_options.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <string_view>

namespace keylink::cli {
namespace {

/// Reads the text of one --sum: CHARGES=LEAST[..MOST][%MODULUS].
class SumReader {
 public:
  explicit SumReader(const std::string& text) : text_(text), rest_(text) {}

  Rule narrow(const Rule& rule, std::size_t sites) {
    Rule::Numbers charges;
    if (take("site")) {
      charges.resize(sites);
      std::iota(charges.begin(), charges.end(), 0);
    } else {
      do {
        charges.push_back(number());
      } while (take(","));
    }
    if (!take("=")) refuse();
    Sum target = Sum::equals(number());
    if (take("..")) target.most = number();
    if (take("%")) target = target.mod(number());
    if (!rest_.empty()) refuse();
    return rule.sum(charges, target);
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool take(std::string_view word) {
    skip_blanks();
    const bool there = rest_.substr(0, word.size()) == word;
    if (there) rest_.remove_prefix(word.size());
    return there;
  }

  std::int64_t number() {
    skip_blanks();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) refuse();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  [[noreturn]] void refuse() const {
    fail<UsageError>("--sum is ", excerpt(text_),
                     "; give charges and their sum, such as 1=14, site=3%18 or 1,-1,1,-1=0..2");
  }

  const std::string& text_;
  std::string_view rest_;
};

}  // namespace

std::vector<Option> rule_options() {
  return {
      {"--sites", "N", "in place of KEYS: all keys of N sites, with site 0 in the lowest bits"},
      {"--site-values", "N", "the values of a site; by default 2"},
      {"--site-bits", "N", "the bits of a site; by default the fewest"},
      {"--sum", "CHARGES=SUM",
       "keep the keys with this sum, as in 1=14, site=3%18 or 1,-1,1,-1=0..2; may repeat", true}};
}

bool has_rule_options(const Arguments& arguments) {
  const std::vector<Option> options = rule_options();
  return std::any_of(options.begin(), options.end(),
                     [&](const Option& option) { return arguments.has(option.name); });
}

Rule rule_of(const Arguments& arguments) {
  arguments.required("--sites");
  const std::size_t sites = arguments.number("--sites", 128);
  const auto values = std::int64_t(arguments.number("--site-values", 1 << 16));
  Rule rule(sites, values == 0 ? 2 : values, std::int64_t(arguments.number("--site-bits", 128)));
  for (const std::string& sum : arguments.all("--sum")) rule = SumReader(sum).narrow(rule, sites);
  return rule;
}

}  // namespace keylink::cli
