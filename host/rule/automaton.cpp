#include "rule/automaton.hpp"

#include <algorithm>
#include <numeric>

namespace keylink::host {

std::optional<Automaton> Automaton::explore(const std::vector<Site>& sites, Pair start,
                                            const Step& step) {
  Automaton made;
  made.sites_ = sites;
  made.layers_.resize(sites.size());
  // No pair with a state of 0 and a negative number arises, so zeros sort first, as state 0.
  std::vector<Pair> states{Pair{}, start};
  u64 transitions = 0;
  for (u32 site = u32(sites.size()); site-- != 0;) {
    const u32 values = sites[site].values;
    transitions += states.size() * values;
    if (transitions > kBudget) return std::nullopt;
    std::vector<Pair> targets(states.size() * values);
    for (u64 at = values; at < targets.size(); ++at) {
      if (states[at / values] != Pair{}) targets[at] = step(site, states[at / values], at % values);
    }
    states = targets;
    std::sort(states.begin(), states.end());
    states.erase(std::unique(states.begin(), states.end()), states.end());
    made.layers_[site].reserve(targets.size());
    for (const Pair& target : targets) {
      const auto number = std::lower_bound(states.begin(), states.end(), target) - states.begin();
      made.layers_[site].push_back(site == 0 ? u32(number != 0) : u32(number));
    }
  }
  made.minimize();
  return made;
}

void Automaton::minimize() {
  std::vector<u32> merged{0, 1};  // the new number of each state in the layer below
  for (u32 site = 0; site < sites_.size(); ++site) {
    std::vector<u32>& layer = layers_[site];
    for (u32& target : layer) target = merged[target];
    const u64 values = sites_[site].values;
    const auto row = [&](u32 state) { return layer.data() + state * values; };
    std::vector<u32> order(states(site));
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](u32 a, u32 b) {
      return std::lexicographical_compare(row(a), row(a + 1), row(b), row(b + 1));
    });
    // Rows of zeros come first, and join state 0.
    std::vector<u32> distinct(values);
    merged.resize(order.size());
    for (const u32 state : order) {
      if (!std::equal(row(state), row(state + 1), &distinct[distinct.size() - values]))
        distinct.insert(distinct.end(), row(state), row(state + 1));
      merged[state] = u32(distinct.size() / values - 1);
    }
    layer = std::move(distinct);
  }
}

u32 Automaton::bits() const {
  return std::accumulate(sites_.begin(), sites_.end(), 0U,
                         [](u32 sum, const Site& site) { return sum + site.bits; });
}

Automaton::Count Automaton::count() const {
  const auto counts = fold<__uint128_t>({0, 1}, [&](u32 site, u32 state, const auto& below) {
    __uint128_t sum = 0;
    for (u32 value = 0; value < sites_[site].values; ++value)
      sum += below[next(site, state, value)];
    return sum;
  });
  const __uint128_t count = counts.back()[start()];
  return {count, count == 0 && start() != 0};
}

}  // namespace keylink::host
