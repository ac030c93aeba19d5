// A set of keys as the least automaton that reads their sites, from the highest down. It has a
// layer of states for each site, and no cycles: it is a multi-valued decision diagram.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/words.hpp"

namespace keylink::host {

struct Site {
  u32 values;
  u32 bits;
  bool operator==(const Site& other) const { return values == other.values && bits == other.bits; }
};

/// State 0 of each layer accepts nothing. State 1 of the highest is the start, unless the set is
/// empty, and below site 0 there is only state 1, which accepts.
class Automaton {
 public:
  /// The most transitions, in all layers, while an automaton is made. That takes up to 300 MB.
  static constexpr u64 kBudget = u64{1} << 23;

  /// A state of an automaton that is being made: one of an existing automaton, and what else the
  /// caller must remember. Zeros accept nothing, and after site 0 any other state accepts.
  using Pair = std::pair<u32, i64>;
  using Step = std::function<Pair(u32 site, Pair state, u32 value)>;

  /// Follows `step` from `start`, and merges the states that accept the same. There is none if that
  /// takes more than the budget.
  static std::optional<Automaton> explore(const std::vector<Site>& sites, Pair start,
                                          const Step& step);

  const std::vector<Site>& sites() const { return sites_; }
  u32 bits() const;
  u32 start() const { return states(u32(sites_.size()) - 1) - 1; }
  /// With state 0.
  u32 states(u32 site) const { return u32(layers_[site].size() / sites_[site].values); }
  u32 next(u32 site, u32 state, u32 value) const {
    return layers_[site][u64{state} * sites_[site].values + value];
  }

  /// Gives each state a `T`, from site 0 up, and returns those of every layer. `below` is for the
  /// two states under site 0, and `of_state(site, state, layer below)` gives each further one.
  template <class T, class OfState>
  std::vector<std::vector<T>> fold(std::vector<T> below, const OfState& of_state) const {
    std::vector<std::vector<T>> layers{std::move(below)};
    for (u32 site = 0; site < sites_.size(); ++site) {
      std::vector<T> layer(states(site));
      for (u32 state = 1; state < layer.size(); ++state)
        layer[state] = of_state(site, state, layers.back());
      layers.push_back(std::move(layer));
    }
    return layers;
  }

  /// The number of keys. Only 2^128 does not fit, and is `overflow` with a `count` of 0.
  struct Count {
    __uint128_t count;
    bool overflow;
  };
  Count count() const;

 private:
  void minimize();

  std::vector<Site> sites_;
  std::vector<std::vector<u32>> layers_;  // by site: each state's next state, for each value
};

}  // namespace keylink::host
