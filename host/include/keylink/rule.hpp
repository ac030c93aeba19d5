#pragma once

#include <keylink/rule.h>

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include <keylink/error.hpp>

namespace keylink {

/// What the sum of a rule's charges must be.
struct Sum {
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::int64_t modulus = 0;

  static Sum equals(std::int64_t total) { return {total, total, 0}; }
  /// Both ends are included.
  static Sum between(std::int64_t least, std::int64_t most) { return {least, most, 0}; }
  Sum mod(std::int64_t divisor) const {
    if (divisor == 0) throw Error(KEYLINK_INVALID_ARGUMENT, "the modulus is 0");
    return {least, most, divisor};
  }
};

/// A set of keys, each a row of sites with site 0 in its lowest bits. `Index(rule)` indexes them
/// without listing them. A rule never changes: each call gives a new one.
class Rule {
 public:
  using Numbers = std::vector<std::int64_t>;

  /// Every key of `sites` sites with `values` values each, by default in the fewest bits.
  explicit Rule(std::size_t sites, std::int64_t values = 2, std::int64_t bits = 0)
      : Rule(Numbers(sites, values), Numbers(bits == 0 ? 0 : sites, bits)) {}
  /// The same, with the values of each site.
  explicit Rule(const Numbers& values, const Numbers& bits = {}) {
    if (!bits.empty() && bits.size() != values.size())
      throw Error(KEYLINK_INVALID_ARGUMENT, "the lists of values and of bits differ in length");
    make(keylink_rule_create, std::int64_t(values.size()), values.data(),
         bits.empty() ? nullptr : bits.data());
  }

  /// The keys whose values, times their sites' charges, have this sum.
  Rule sum(std::int64_t charge, Sum target) const { return sum_of({charge}, 1, 0, target); }
  Rule sum(const Numbers& charges, Sum target) const {
    return sum_of(charges, charges.size(), 0, target);
  }
  /// The same with a row for each site, which has the charge of each value.
  Rule sum(const std::vector<Numbers>& table, Sum target) const {
    Numbers charges;
    for (const Numbers& row : table) {
      if (row.empty() || row.size() != table.front().size())
        throw Error(KEYLINK_INVALID_ARGUMENT, "the rows of charges are empty or differ in length");
      charges.insert(charges.end(), row.begin(), row.end());
    }
    return sum_of(charges, table.size(), table.empty() ? 0 : table.front().size(), target);
  }

  /// Leaves out the keys in which all these sites have these values.
  Rule forbid(const std::map<std::int64_t, std::int64_t>& pattern) const {
    Numbers sites;
    Numbers values;
    for (const auto& [site, value] : pattern) {
      sites.push_back(site);
      values.push_back(value);
    }
    return Rule().make(keylink_rule_forbid, handle(), std::int64_t(sites.size()), sites.data(),
                       values.data());
  }

  friend Rule operator|(const Rule& first, const Rule& second) {
    return Rule().make(keylink_rule_union, first.handle(), second.handle());
  }

  /// The number of keys. Only a rule that allows all 2^128 keys throws.
  __uint128_t count() const {
    const keylink_rule_info all = info();
    if (all.count[2] != 0) throw Error(KEYLINK_OUT_OF_RANGE, "the rule has 2^128 keys");
    return __uint128_t{all.count[1]} << 64 | all.count[0];
  }
  keylink_rule_info info() const {
    keylink_rule_info all{};
    all.size = sizeof all;
    check(keylink_rule_get_info(handle(), &all));
    return all;
  }
  const keylink_rule* handle() const { return rule_.get(); }

 private:
  Rule() = default;

  template <class Function, class... Arguments>
  Rule& make(const Function& function, Arguments... arguments) {
    keylink_rule* rule = nullptr;
    check(function(arguments..., &rule));
    rule_.reset(rule, &keylink_rule_destroy);
    return *this;
  }

  Rule sum_of(const Numbers& charges, std::size_t rows, std::size_t columns, Sum target) const {
    const keylink_sum sum{sizeof sum,   charges.data(), std::int64_t(rows), std::int64_t(columns),
                          target.least, target.most,    target.modulus};
    return Rule().make(keylink_rule_sum, handle(), &sum);
  }

  std::shared_ptr<keylink_rule> rule_;
};

}  // namespace keylink
