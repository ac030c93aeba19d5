#include "rule/rule.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

using Pair = Automaton::Pair;
using Wide = __int128_t;

constexpr i64 kMostBits = 128;
constexpr i64 kMostValues = 1 << 16;
/// Sums stay within this, so that adding two of them cannot overflow.
constexpr i64 kMostSum = i64{1} << 61;

/// `what` names the condition.
Automaton explore(const std::vector<Site>& sites, Pair start, const Automaton::Step& step,
                  const ByOrigin& what) {
  if (auto made = Automaton::explore(sites, start, step)) return *std::move(made);
  fail(KEYLINK_INVALID_ARGUMENT, what, " makes the rule's automaton too large: it has over ",
       Automaton::kBudget,
       " transitions. Try another order of the sites, in which those that constrain each other are "
       "neighbours, or apply this condition with filter");
}

/// The charge of each value of each site.
class Charges {
 public:
  Charges(const std::vector<Site>& sites, const keylink_sum& sum) : sum_(sum) {
    if (sum.rows != 1 && sum.rows != i64(sites.size())) {
      fail(KEYLINK_INVALID_ARGUMENT, "there are ", sum.rows, sum.columns == 0 ? "" : " rows of",
           " charges for ", sites.size(), " sites; give one for each site, or one for all");
    }
    required(sum.charges, "the charges");
    u32 most_values = 0;
    for (const Site& site : sites) most_values = std::max(most_values, site.values);
    if (sum.columns != 0 && sum.columns != most_values) {
      fail(KEYLINK_INVALID_ARGUMENT, "a row has ", sum.columns, " charges, but a site has ",
           most_values, " values; give one for each value");
    }
    Wide greatest_sum = 0;
    for (u32 site = 0; site < sites.size(); ++site) {
      Wide greatest = 0;
      for (u32 value = 0; value < sites[site].values; ++value)
        greatest = std::max({greatest, exact(site, value), -exact(site, value)});
      greatest_sum += greatest;
    }
    if (greatest_sum > kMostSum)
      fail(KEYLINK_INVALID_ARGUMENT, "the charges are too large: they can add up to over 2^61");
  }

  i64 operator()(u32 site, u32 value) const { return i64(exact(site, value)); }

 private:
  Wide exact(u32 site, u32 value) const {
    const i64 row = sum_.rows == 1 ? 0 : site;
    return sum_.columns == 0 ? Wide{sum_.charges[row]} * value
                             : sum_.charges[row * sum_.columns + value];
  }

  const keylink_sum& sum_;
};

ByOrigin name_of(const keylink_sum& sum) {
  std::string name = sum.least == sum.most ? "the sum that equals " : "the sum between ";
  name += std::to_string(sum.least);
  if (sum.least != sum.most) name += " and " + std::to_string(sum.most);
  if (sum.modulus != 0) name += " mod " + std::to_string(sum.modulus);
  return {name, name};
}

/// Remembers the sum so far, less `sum.least`, as a residue.
Automaton with_residue(const Automaton& rule, const keylink_sum& sum, const Charges& charge) {
  const auto residue = [&](Wide number) {
    return i64((number % sum.modulus + sum.modulus) % sum.modulus);
  };
  const auto step = [&](u32 site, Pair from, u32 value) {
    const Pair to{rule.next(site, from.first, value),
                  residue(Wide{from.second} + charge(site, value))};
    const bool fails = site == 0 && to.second > Wide{sum.most} - sum.least;
    return to.first == 0 || fails ? Pair{} : to;
  };
  const Pair start{rule.start(), rule.start() == 0 ? 0 : residue(-Wide{sum.least})};
  return explore(rule.sites(), start, step, name_of(sum));
}

/// Remembers the sum so far, until the remaining sites can no longer change the outcome.
Automaton with_total(const Automaton& rule, const keylink_sum& sum, const Charges& charge) {
  struct Range {
    i64 least, most;
  };
  const auto remaining = rule.fold<Range>({{}, {}}, [&](u32 site, u32 state, const auto& below) {
    Range range{kMostSum, -kMostSum};
    for (u32 value = 0; value < rule.sites()[site].values; ++value) {
      const u32 next = rule.next(site, state, value);
      if (next == 0) continue;
      range = {std::min(range.least, below[next].least + charge(site, value)),
               std::max(range.most, below[next].most + charge(site, value))};
    }
    return range;
  });
  constexpr i64 kMet = std::numeric_limits<i64>::max();
  const auto step = [&](u32 site, Pair from, u32 value) {
    const u32 next = rule.next(site, from.first, value);
    if (next == 0) return Pair{};
    if (from.second == kMet) return Pair{next, kMet};
    const i64 so_far = from.second + charge(site, value);
    const i64 least = so_far + remaining[site][next].least;
    const i64 most = so_far + remaining[site][next].most;
    if (most < sum.least || least > sum.most) return Pair{};
    return Pair{next, least >= sum.least && most <= sum.most ? kMet : so_far};
  };
  return explore(rule.sites(), {rule.start(), 0}, step, name_of(sum));
}

}  // namespace

Automaton all_keys(i64 sites, const std::int64_t* values, const std::int64_t* bits) {
  if (sites < 1 || sites > kMostBits)
    fail(KEYLINK_INVALID_ARGUMENT, "a rule has from 1 to ", kMostBits, " sites, not ", sites);
  std::vector<Site> all;
  i64 total_bits = 0;
  for (i64 site = 0; site < sites; ++site) {
    const i64 count = values == nullptr ? 2 : values[site];
    if (count < 1 || count > kMostValues) {
      fail(KEYLINK_INVALID_ARGUMENT, "site ", AtPosition{u64(site)}, " has ", count,
           " values, but must have from 1 to ", kMostValues);
    }
    const i64 fewest = std::max(bit_width(u64(count - 1)), 1U);
    const i64 width = bits == nullptr ? fewest : bits[site];
    if (width < fewest || width > kMostBits) {
      fail(KEYLINK_INVALID_ARGUMENT, "site ", AtPosition{u64(site)}, " has ", width,
           " bits, but its ", count, " values need from ", fewest, " to ", kMostBits);
    }
    all.push_back({u32(count), u32(width)});
    total_bits += width;
  }
  if (total_bits > kMostBits) {
    fail(KEYLINK_INVALID_ARGUMENT, "the sites take ", total_bits, " bits, but a key has at most ",
         kMostBits);
  }
  const auto any_value = [](u32 /*site*/, Pair from, u32 /*value*/) { return from; };
  return explore(all, {1, 0}, any_value, {"the sites", "the sites"});
}

Automaton with_sum(const Automaton& rule, const keylink_sum& sum) {
  if (sum.least > sum.most) {
    fail(KEYLINK_INVALID_ARGUMENT, "the sum's range runs from ", sum.least, " down to ", sum.most,
         "; give the lesser end first");
  }
  if (sum.modulus < 0)
    fail(KEYLINK_INVALID_ARGUMENT, "the modulus is ", sum.modulus, "; it must be positive");
  const Charges charges(rule.sites(), sum);
  return sum.modulus != 0 ? with_residue(rule, sum, charges) : with_total(rule, sum, charges);
}

Automaton without_pattern(const Automaton& rule, i64 count, const std::int64_t* sites,
                          const std::int64_t* values) {
  if (count < 1) fail(KEYLINK_INVALID_ARGUMENT, "the pattern to forbid has no sites");
  required(sites, "the pattern's sites");
  required(values, "the pattern's values");
  constexpr i64 kAny = -1;
  std::vector<i64> pattern(rule.sites().size(), kAny);
  ByOrigin name{"the pattern on sites", "the pattern on sites"};
  for (i64 i = 0; i < count; ++i) {
    const ByOrigin site{std::to_string(sites[i]), std::to_string(i64(u64(sites[i]) + 1))};
    if (u64(sites[i]) >= pattern.size())
      fail(KEYLINK_OUT_OF_RANGE, "there is no site ", site, " among ", pattern.size(), " sites");
    if (const u32 most = rule.sites()[sites[i]].values - 1; u64(values[i]) > most) {
      fail(KEYLINK_INVALID_ARGUMENT, "site ", site, " has the values 0 to ", most, ", not ",
           values[i]);
    }
    if (std::exchange(pattern[sites[i]], values[i]) != kAny)
      fail(KEYLINK_INVALID_ARGUMENT, "the pattern has site ", site, " twice");
    name.from_zero += (i == 0 ? " " : ", ") + site.from_zero;
    name.from_one += (i == 0 ? " " : ", ") + site.from_one;
  }
  // A state remembers whether the sites so far match.
  const i64 last_site = *std::min_element(sites, sites + count);
  const auto step = [&](u32 site, Pair from, u32 value) {
    const bool matches = from.second != 0 && (pattern[site] == kAny || pattern[site] == value);
    const u32 next = rule.next(site, from.first, value);
    return next == 0 || (matches && site == last_site) ? Pair{} : Pair{next, i64{matches}};
  };
  return explore(rule.sites(), {rule.start(), rule.start()}, step, name);
}

Automaton union_of(const Automaton& first, const Automaton& second) {
  if (first.sites() != second.sites())
    fail(KEYLINK_INVALID_ARGUMENT, "a union needs two rules with the same sites, values and bits");
  const auto step = [&](u32 site, Pair from, u32 value) {
    return Pair{first.next(site, from.first, value), second.next(site, u32(from.second), value)};
  };
  return explore(first.sites(), {first.start(), second.start()}, step, {"the union", "the union"});
}

}  // namespace keylink::host
