// A level costs one read, which is dearer if it misses L1, and its bytes cost a little too. The
// miss rate is estimated as the share of sampled keys that read a sector which no other one reads
// (Good and Turing's estimate of the unseen). Costs are integers, so every machine chooses alike.
#include "trie_cuts.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace keylink::host {
namespace {

using device::kLeafBits;

/// In femtoseconds a lookup on an H100, roughly. `keylink-benchmark --sweep-strides` tests them.
constexpr u64 kReadCost = 1000;
constexpr u64 kMissCost = 6000;
/// What growing by the size of the smallest trie costs, and what each megabyte takes from L2.
constexpr u64 kGrowthCost = 400;
constexpr u64 kMegabyteCost = 100;
/// A trie that fits in L1 counts as this large, so that small ones are chosen for speed.
constexpr u64 kNegligibleEntries = 16384;

constexpr u32 kSectorEntryBits = 2;

/// `lone[top][bottom]` counts the samples that are alone under their node of height `top` in their
/// bits from there down to `bottom`.
std::vector<std::vector<u64>> count_lone_samples(u32 height, const SampledPaths& sample) {
  const u64 count = sample.keys.size();
  std::vector<std::vector<u64>> lone(height + 1);
  std::vector<u32> order(count);  // by the bits below `top`, so close suffixes are neighbours
  std::iota(order.begin(), order.end(), 0);
  std::vector<u32> parting(count);
  std::unordered_map<u32, u32> previous;
  for (u32 top = 1; top <= height; ++top) {
    std::stable_partition(order.begin(), order.end(),
                          [&](u32 i) { return ((sample.keys[i] >> (top - 1)).low & 1) == 0; });
    if (top < kLeafBits) continue;
    // A sample is alone from the highest bit in which it differs from its closest neighbour.
    std::fill(parting.begin(), parting.end(), top + 1);
    previous.clear();
    for (const u32 i : order) {
      const auto [slot, first] = previous.try_emplace(sample.nodes[top * count + i], i);
      if (first) continue;
      const u32 other = std::exchange(slot->second, i);
      const u128 difference = (sample.keys[i] ^ sample.keys[other]) << (128 - top) >> (128 - top);
      parting[i] = bit_width(difference);
      parting[other] = std::min(parting[other], parting[i]);
    }
    lone[top].resize(top + 2);
    for (const u32 width : parting) {
      if (width != 0) ++lone[top][width - 1];
    }
    std::partial_sum(lone[top].rbegin(), lone[top].rend(), lone[top].rbegin());
  }
  return lone;
}

struct Cuts {
  u64 cost = kNone;
  Strides strides;
};

/// Minimises the sum of `cost_of` over the levels.
Cuts cheapest(const TrieShape& shape, const std::function<u64(const TrieShape::Level&)>& cost_of) {
  // best[n][top] is the cheapest way down from `top` in n levels. Only the first two levels have
  // limits of their own, so the others are searched once for all depths.
  struct Step {
    u64 cost = kNone;
    u32 stride = 0;
  };
  using Steps = std::vector<Step>;
  const auto extend = [&](const Steps& below, u32 index, u32 levels, u32 top) {
    Step best;
    // A stride of 0 only pads the top of a trie to three levels.
    const bool may_pad = top == shape.height && index + kLeastLevels >= levels;
    for (u32 stride = may_pad ? 0 : 1; stride <= std::min(top - kLeafBits, kMostLowStride);
         ++stride) {
      const TrieShape::Level level{index, levels, top, stride};
      if (below[top - stride].cost == kNone || shape.objection(level) != nullptr) continue;
      const u64 cost = below[top - stride].cost + cost_of(level);
      if (cost < best.cost) best = {cost, stride};
    }
    return best;
  };
  const auto extend_all = [&](const Steps& below, u32 index, u32 levels) {
    Steps steps(shape.height + 1);
    for (u32 top = kLeafBits; top <= shape.height; ++top)
      steps[top] = extend(below, index, levels, top);
    return steps;
  };

  std::vector<Steps> best{Steps(shape.height + 1)};
  best[0][kLeafBits].cost = 0;
  Cuts result;
  for (u32 levels = kLeastLevels; levels <= KEYLINK_MAX_LEVELS; ++levels) {
    best.push_back(extend_all(best.back(), 2, levels));
    const Steps second = extend_all(best.back(), 1, levels);
    const Step root = extend(second, 0, levels, shape.height);
    if (root.cost >= result.cost) continue;
    u32 top = shape.height - root.stride;
    result = {root.cost, {root.stride, second[top].stride}};
    for (u32 left = levels - 2; left > 0; --left) {
      top -= result.strides.back();
      result.strides.push_back(best[left][top].stride);
    }
  }
  return result;
}

}  // namespace

Strides choose_strides(const TrieShape& shape, const SampledPaths& sample) {
  const Cuts smallest = cheapest(shape, [&](const auto& level) { return shape.entries(level); });
  if (smallest.cost == kNone || sample.keys.empty()) return smallest.strides;
  const auto lone = count_lone_samples(shape.height, sample);
  const u64 unit = std::max(smallest.cost, kNegligibleEntries);
  return cheapest(shape,
                  [&](const TrieShape::Level& level) {
                    const u32 bottom =
                        std::min(level.top - level.stride + kSectorEntryBits, level.top);
                    const u64 entries = shape.entries(level);
                    return kReadCost + kMissCost * lone[level.top][bottom] / sample.keys.size() +
                           kGrowthCost * entries / unit + (kMegabyteCost * entries >> 17);
                  })
      .strides;
}

}  // namespace keylink::host
