// The trie under many strides: the measurements that its cost model is fitted to.
#include <random>
#include <set>

#include "lookups.hpp"
#include "measure.hpp"

namespace bench {
namespace {

using Strides = std::vector<std::uint8_t>;

constexpr int kCuts = 60;
constexpr int kAttempts = 150;
constexpr std::size_t kMaxBytes = 200'000'000;
constexpr int kLeafBits = 5;

int widest_stride(int level, int levels) {
  if (level == 0) return 23;
  return level >= levels - 2 ? 24 : 15;
}

/// Deals out `bits` among the levels. The root tends to get more, since it has only one node.
Strides random_strides(int bits, int levels, std::mt19937& random) {
  Strides strides(levels, 2);
  std::vector<double> shares(levels, 1);
  shares[0] = std::uniform_real_distribution<double>(1, 2 * levels - 2)(random);
  std::discrete_distribution<int> next_level(shares.begin(), shares.end());
  for (int left = bits - 2 * levels; left > 0;) {
    const int level = next_level(random);
    if (strides[level] == widest_stride(level, levels)) continue;
    ++strides[level];
    --left;
  }
  return strides;
}

/// Gives nothing for strides that the keys cannot have, or that make too large a table.
std::optional<Result> measure(const std::string& name, const Buffer<u64>& keys,
                              const Queries<u64>& hits, const Strides& strides) {
  Result result;
  result.name = name;
  keylink::Options options;
  options.strides = strides;
  std::optional<keylink::Index<u64>> index;
  try {
    result.seconds = 1e-3 * wall_ms([&] { index.emplace(span(keys), options); });
  } catch (const keylink::Error& error) {
    if (strides.empty() || error.status() == KEYLINK_CUDA_ERROR) throw;
    return {};
  }
  if (index->nbytes() > kMaxBytes) return {};
  show_table(result, *index, {});
  result.show("hit", index_rate(index->raw_view(), hits));
  return result;
}

}  // namespace

void sweep_strides(const Basis& basis, const std::function<void(const Result&)>& report) {
  const Buffer<u64> keys = basis.generate();
  const auto hits = hits_among(keys);
  const int bits = 64 - __builtin_clzll(keys.read(0) ^ keys.read(keys.size() - 1)) - kLeafBits;
  if (const auto result = measure(basis.name + "-auto", keys, hits, {})) report(*result);

  std::mt19937 random(bits);
  std::set<Strides> tried;
  for (int attempt = 0, cuts = 0; attempt < kAttempts && cuts < kCuts; ++attempt) {
    const Strides strides = random_strides(bits, 3 + attempt % 5, random);
    if (!tried.insert(strides).second) continue;
    if (const auto result = measure(basis.name, keys, hits, strides)) {
      report(*result);
      ++cuts;
    }
  }
}

}  // namespace bench
