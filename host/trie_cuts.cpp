// A level costs a warp some instructions, a turn in L1 for each cache line that its threads touch,
// and a wait if they miss L1. Its bytes cost a little too. Lines and misses are counted on a sample
// of keys. Costs are integers, so every machine chooses alike.
#include "trie_cuts.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace keylink::host {
namespace {

using device::kLeafBits;
using Level = TrieShape::Level;

/// In femtoseconds a lookup on an H100, roughly. `keylink-benchmark --sweep-strides` tests them.
constexpr u64 kLevelCost = 400;
constexpr u64 kLineCost = 30;
constexpr u64 kMissCost = 3000;
/// What growing by an ample size for the diagram costs, so that simple sets get small tries.
constexpr u64 kGrowthCost = 400;
constexpr u64 kAmpleBytesPerNode = 100;
/// Times the square of the megabytes taken from L2.
constexpr u64 kL2Cost = 2;

/// A trie of this size stays in L1, though each kilobyte adds a few misses.
constexpr u64 kL1Bytes = 160 << 10;
constexpr u64 kL1KilobyteCost = 1;
/// Up to this many lines, their turns pass while warps wait for their queries.
constexpr u64 kHiddenLines = 64;

constexpr u32 kWarp = 32;
constexpr u32 kSampledWarps = 8;

/// `counts[top][bottom]` is about the samples under nodes of height `top`, by their bits from there
/// down to `bottom`.
using Counts = std::vector<std::vector<u64>>;

/// Among the first `count` samples, in groups of `group`: how many differ from all the others in
/// their group, and how many distinct ones the groups have.
struct Spread {
  Counts lone, distinct;
};

/// Turns the widths of the samples' differences into counts by `bottom`.
std::vector<u64> count_wider(const std::vector<u32>& widths, u32 top) {
  std::vector<u64> counts(top + 1);
  for (const u32 width : widths) {
    if (width != 0) ++counts[width - 1];
  }
  std::partial_sum(counts.rbegin(), counts.rend(), counts.rbegin());
  return counts;
}

Spread measure_spread(u32 height, const SampledPaths& sample, u32 count, u32 group) {
  Spread spread{Counts(height + 1), Counts(height + 1)};
  std::vector<u32> order(count);  // by the bits below `top`, so close suffixes are neighbours
  std::iota(order.begin(), order.end(), 0);
  std::unordered_map<u64, u32> previous;
  for (u32 top = 1; top <= height; ++top) {
    std::stable_partition(order.begin(), order.end(),
                          [&](u32 i) { return ((sample.keys[i] >> (top - 1)).low & 1) == 0; });
    if (top < kLeafBits) continue;
    std::vector<u32> from_previous(count, top + 1);
    std::vector<u32> from_nearest(count, top + 1);
    previous.clear();
    for (const u32 i : order) {
      const u64 node = sample.nodes[top * sample.keys.size() + i];
      const auto [slot, first] = previous.try_emplace(node * count + i / group, i);
      if (first) continue;
      const u32 other = std::exchange(slot->second, i);
      const u128 difference = (sample.keys[i] ^ sample.keys[other]) << (128 - top) >> (128 - top);
      from_nearest[i] = from_previous[i] = bit_width(difference);
      from_nearest[other] = std::min(from_nearest[other], from_nearest[i]);
    }
    spread.lone[top] = count_wider(from_nearest, top);
    spread.distinct[top] = count_wider(from_previous, top);
  }
  return spread;
}

/// The count that tells a level's pieces of `bytes` apart.
u64 count_in(const Counts& counts, const Level& level, u32 bytes) {
  const u32 entry_bits = bit_width(u64{bytes / entry_bytes(level.narrow) - 1});
  const u32 top = level.cut.top;
  return counts[top][std::min(top - level.cut.stride + entry_bits, top)];
}

/// The cost of the lines that a warp touches in a level.
class LineCost {
 public:
  LineCost(const TrieShape& shape, const SampledPaths& sample)
      : samples_(std::min(u32(sample.keys.size()), kWarp * kSampledWarps)),
        distinct_(measure_spread(shape.height, sample, samples_, kWarp).distinct) {}

  u64 operator()(const Level& level) const {
    return kLineCost * kWarp * count_in(distinct_, level, 128) / std::max(samples_, 1U);
  }

 private:
  u32 samples_;
  Counts distinct_;
};

/// The cheapest shallow trie that stays in L1, if there is one. Deeper ones can serve random
/// lookups a little faster, but lose the short lookup that a product depends on.
Strides choose_resident(const TrieShape& shape, const LineCost& lines) {
  if (shape.most_keys[shape.height] >> 32 != 0) return {};
  Strides best;
  u64 least = kNone;
  const u32 bits = shape.height - kLeafBits;
  const u32 most = bit_width(kL1Bytes / 8) - 1;
  for (u32 last = 1; last <= most; ++last) {
    for (u32 middle = 1; middle <= most && middle + last <= bits; ++middle) {
      const u32 root = bits - middle - last;
      if (root > most) continue;
      const Level low = shape.place({2, 3, kLeafBits + last, last}, {});
      const Level second = shape.place({1, 3, shape.height - root, middle}, low);
      const Level top = shape.place({0, 3, shape.height, root}, second);
      const u64 cost = std::max(lines(top) + lines(second) + lines(low), kHiddenLines * kLineCost) +
                       (kL1KilobyteCost * top.end >> 10);
      if (top.end > kL1Bytes || cost >= least) continue;
      least = cost;
      best = {root, middle, last};
    }
  }
  return best;
}

/// The whole cost of a level. Its miss rate is the share of samples that read a sector which no
/// other one reads (Good and Turing's estimate of the unseen).
class CostModel {
 public:
  CostModel(const TrieShape& shape, const SampledPaths& sample, const LineCost& lines)
      : lines_(lines),
        samples_(u32(sample.keys.size())),
        lone_(measure_spread(shape.height, sample, samples_, samples_).lone),
        ample_bytes_(std::max(
            kAmpleBytesPerNode * std::accumulate(shape.nodes.begin(), shape.nodes.end(), u64{0}),
            kL1Bytes)) {}

  u64 operator()(const Level& level, const Level& below) const {
    const auto square = [](u64 bytes) { return (bytes >> 10) * (bytes >> 10); };
    return kLevelCost + lines_(level) +
           kMissCost * count_in(lone_, level, 32) / std::max(samples_, 1U) +
           kGrowthCost * (level.end - below.end) / ample_bytes_ +
           (kL2Cost * (square(level.end) - square(below.end)) >> 20);
  }

 private:
  const LineCost& lines_;
  u32 samples_;
  Counts lone_;
  u64 ample_bytes_;
};

/// The cheapest way down from some height, and its first level.
struct Way {
  u64 cost = kNone;
  Level level;
};
using Ways = std::vector<Way>;  // by height

/// The cheapest way from `top` that takes level `index` of `levels`, and then one of `below`.
Way extend(const TrieShape& shape, const CostModel& cost_of, const Ways& below, u32 index,
           u32 levels, u32 top) {
  Way best;
  const bool may_be_empty = index == 0 || shape.height == kLeafBits;
  for (u32 stride = may_be_empty ? 0 : 1; stride <= std::min(top - kLeafBits, kMostStride);
       ++stride) {
    const Way& rest = below[top - stride];
    if (rest.cost == kNone) continue;
    const Level level = shape.place({index, levels, top, stride}, rest.level);
    if (shape.objection(level) != nullptr) continue;
    const u64 cost = rest.cost + cost_of(level, rest.level);
    if (cost < best.cost) best = {cost, level};
  }
  return best;
}

Strides choose_cheapest(const TrieShape& shape, const CostModel& cost_of) {
  const auto extend_all = [&](const Ways& below, u32 index, u32 levels) {
    Ways ways(shape.height + 1);
    for (u32 top = kLeafBits; top <= shape.height; ++top) {
      ways[top] = extend(shape, cost_of, below, index, levels, top);
    }
    return ways;
  };

  // lower[n] has n levels. Only the first two levels have rules of their own, so the others are
  // searched once for all depths.
  std::vector<Ways> lower{Ways(shape.height + 1)};
  lower[0][kLeafBits].cost = 0;
  Strides strides;
  u64 least = kNone;
  for (u32 levels = kLeastLevels; levels <= KEYLINK_MAX_LEVELS && levels * kLevelCost < least;
       ++levels) {
    if (levels > 2) lower.push_back(extend_all(lower.back(), 2, levels));
    const Ways second = extend_all(lower.back(), 1, levels);
    const Way root = extend(shape, cost_of, second, 0, levels, shape.height);
    if (root.cost >= least) continue;
    least = root.cost;
    u32 top = shape.height - root.level.cut.stride;
    strides = {root.level.cut.stride, second[top].level.cut.stride};
    for (u32 left = levels - 2; left > 0; --left) {
      top -= strides.back();
      strides.push_back(lower[left][top].level.cut.stride);
    }
  }
  return strides;
}

}  // namespace

Strides choose_strides(const TrieShape& shape, const SampledPaths& sample) {
  const LineCost lines(shape, sample);
  const Strides resident = choose_resident(shape, lines);
  return resident.empty() ? choose_cheapest(shape, CostModel(shape, sample, lines)) : resident;
}

}  // namespace keylink::host
