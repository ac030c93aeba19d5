// Times a trie under strides near those that the builder chose. The builder's cost model is fitted
// to these measurements.
#include <map>

#include "cases/lookups.hpp"
#include "cases/measure.hpp"

namespace bench {
namespace {

using Strides = std::vector<std::uint8_t>;

constexpr std::size_t kMaxTrials = 50;

/// The strides with one bit moved, two levels joined, or one level halved.
std::vector<Strides> neighbours(const Strides& strides) {
  std::vector<Strides> result;
  for (std::size_t level = 0; level < strides.size(); ++level) {
    for (std::size_t to = 0; to < strides.size() && strides[level] > 1; ++to) {
      Strides& moved = result.emplace_back(strides);
      --moved[level];
      ++moved[to];
    }
    const auto at = std::ptrdiff_t(level);
    if (level + 1 < strides.size()) {
      Strides& joined = result.emplace_back(strides);
      joined[level + 1] += joined[level];
      joined.erase(joined.begin() + at);
    }
    if (strides[level] > 1) {
      Strides& halved = result.emplace_back(strides);
      halved[level] /= 2;
      halved.insert(halved.begin() + at, strides[level] - halved[level]);
    }
  }
  return result;
}

/// Reports the hit rate and returns it, or 0 for strides that the keys cannot have.
double measure(const std::string& name, const Buffer<u64>& keys, const Queries<u64>& hits,
               const Strides& strides, const std::function<void(const Result&)>& report) {
  Result result;
  result.name = name;
  keylink::Options options;
  options.strides = strides;
  std::optional<keylink::Index<u64>> index;
  try {
    result.seconds = 1e-3 * wall_ms([&] { index.emplace(span(keys), options); });
  } catch (const keylink::Error& error) {
    if (error.status() == KEYLINK_CUDA_ERROR) throw;
    return 0;
  }
  const double rate = index_rate(index->raw_view(), hits);
  show_table(result, *index, {});
  result.show("hit", rate);
  report(result);
  return rate;
}

}  // namespace

void sweep_strides(const Basis& basis, const std::function<void(const Result&)>& report) {
  const Buffer<u64> keys = basis.generate();
  const auto hits = hits_among(keys);
  Strides best = keylink::Index<u64>(span(keys)).strides();
  std::map<Strides, double> rates{{best, measure(basis.name + "-auto", keys, hits, best, report)}};
  for (Strides centre; centre != best;) {
    centre = best;
    for (const Strides& strides : neighbours(centre)) {
      if (rates.count(strides) != 0 || rates.size() == kMaxTrials) continue;
      rates[strides] = measure(basis.name, keys, hits, strides, report);
      if (rates[strides] > rates[best]) best = strides;
    }
  }
}

}  // namespace bench
