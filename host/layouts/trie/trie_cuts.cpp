// A level costs a warp some instructions, a turn in L1 for each cache line that its threads touch,
// and a wait if they miss L1. Its bytes cost a little too. Lines and misses are counted on a sample
// of keys. Costs are integers, so every machine chooses alike.
#include "layouts/trie/trie_cuts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace keylink::host {
namespace {

using device::kLeafBits;
using Level = TrieShape::Level;

/// In femtoseconds a lookup on an H100, roughly. `keylink-benchmark --sweep-strides` tests them.
constexpr u64 kLevelCost = 450;
constexpr u64 kLineCost = 30;
constexpr u64 kMissCost = 10'000;
/// What growing by an ample size for the diagram costs, so that simple sets get small tries.
constexpr u64 kGrowthCost = 400;
constexpr u64 kAmpleBytesPerNode = 100;
constexpr u64 kLeastAmpleBytes = 400'000;
/// Times the square of the megabytes taken from L2.
constexpr u64 kL2Cost = 2;
/// A root that spreads a warp over more lines than these measures up to a fifth slower than two
/// levels in its place.
constexpr u64 kFreeRootLines = 12;
constexpr u64 kRootLineCost = 200;

/// Three levels are taken if the cheapest have at most this many bytes of entries. More can serve
/// random lookups a little faster, but lose the short lookup that a product depends on.
constexpr u64 kMostShallowBytes = 480'000;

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
  // The latest sample of each node and group, by linear probing. `count` marks a free slot.
  std::vector<u32> latest(u64{2} << bit_width(u64{count}));
  for (u32 top = 1; top <= height; ++top) {
    std::stable_partition(order.begin(), order.end(),
                          [&](u32 i) { return ((sample.keys[i] >> (top - 1)).low & 1) == 0; });
    if (top < kLeafBits) continue;
    std::vector<u32> from_previous(count, top + 1);
    std::vector<u32> from_nearest(count, top + 1);
    std::fill(latest.begin(), latest.end(), count);
    const auto node_and_group = [&](u32 i) {
      return u64{sample.nodes[top * sample.keys.size() + i]} << 32 | i / group;
    };
    for (const u32 i : order) {
      u64 slot = device::mix(node_and_group(i)) & (latest.size() - 1);
      while (latest[slot] != count && node_and_group(latest[slot]) != node_and_group(i))
        slot = (slot + 1) & (latest.size() - 1);
      const u32 other = std::exchange(latest[slot], i);
      if (other == count) continue;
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

/// The cost of a level. Its miss rate is the share of samples that read a sector which no other one
/// reads (Good and Turing's estimate of the unseen). Samples that were not drawn count as hits.
class RandomCostModel {
 public:
  static constexpr bool kPrefersShallow = true;

  RandomCostModel(const TrieShape& shape, const SampledPaths& sample)
      : warps_(std::min(u32(sample.keys.size()) / kWarp, kSampledWarps)),
        distinct_(measure_spread(shape.height, sample, warps_ * kWarp, kWarp).distinct),
        lone_(measure_spread(shape.height, sample, u32(sample.keys.size()), kMostSamples).lone),
        ample_bytes_(std::max(
            kAmpleBytesPerNode * std::accumulate(shape.nodes.begin(), shape.nodes.end(), u64{0}),
            kLeastAmpleBytes)) {}

  /// Makes size count for so much that a trie of `room` bytes is a last resort.
  void economize(u64 room) { ample_bytes_ = std::min(ample_bytes_, room / 8 + 1); }

  u64 operator()(const Level& level, const Level& below) const {
    const auto square = [](u64 bytes) { return (bytes >> 10) * (bytes >> 10); };
    const u64 lines = count_in(distinct_, level, 128);
    const u64 root_lines =
        level.cut.index == 0 ? lines - std::min(lines, kFreeRootLines * warps_) : 0;
    return kLevelCost + (kLineCost * lines + kRootLineCost * root_lines) / std::max(warps_, 1U) +
           kMissCost * count_in(lone_, level, 32) / kMostSamples +
           kGrowthCost * (level.end - below.end) / ample_bytes_ +
           (kL2Cost * (square(level.end) - square(below.end)) >> 20);
  }

 private:
  u32 warps_;
  Counts distinct_;
  Counts lone_;
  u64 ample_bytes_;
};

/// In a product, a warp's keys share their paths and hit the cache, so the kernel is bound by
/// instructions. A level then costs the same whatever its stride, and size only breaks ties, until
/// the entries take a good part of L2.
struct ProductCostModel {
  static constexpr bool kPrefersShallow = false;
  /// The growth that one level fewer is worth.
  static constexpr u64 kBytesPerLevel = 12'000'000;

  u64 operator()(const Level& level, const Level& below) const {
    return kBytesPerLevel + level.end - below.end;
  }
};

/// The cheapest path down from some height, and its first level.
struct Path {
  u64 cost = kNone;
  Level level;
};
using Paths = std::vector<Path>;  // by height

/// The cheapest path from `top` that takes level `index` of `levels`, and then one of `below`.
template <class Model>
Path extend(const TrieShape& shape, const Model& cost_of, const Paths& below, u32 index, u32 levels,
            u32 top) {
  Path best;
  const bool may_be_empty = index == 0 || (shape.height == kLeafBits && levels == kLeastLevels);
  for (u32 stride = may_be_empty ? 0 : 1; stride <= std::min(top - kLeafBits, kMostStride);
       ++stride) {
    const Path& rest = below[top - stride];
    if (rest.cost == kNone) continue;
    const Level level = shape.place({index, levels, top, stride}, rest.level);
    if (shape.objection(level) != nullptr) continue;
    const u64 cost = rest.cost + cost_of(level, rest.level);
    if (cost < best.cost) best = {cost, level};
  }
  return best;
}

bool is_small_and_shallow(const TrieShape& shape, const Level& root, u64 room) {
  return root.cut.levels == 3 && root.end <= std::min(kMostShallowBytes, room) &&
         shape.most_keys[shape.height] >> 32 == 0 && shape.height - root.cut.stride <= 32;
}

template <class Model>
Strides choose_cheapest(const TrieShape& shape, const Model& cost_of, u64 room) {
  const auto extend_all = [&](const Paths& below, u32 index, u32 levels) {
    Paths paths(shape.height + 1);
    for (u32 top = kLeafBits; top <= shape.height; ++top) {
      paths[top] = extend(shape, cost_of, below, index, levels, top);
    }
    return paths;
  };

  // lower[n] has n levels. Only the first two levels have rules of their own, so the others are
  // searched once for all depths.
  std::vector<Paths> lower{Paths(shape.height + 1)};
  lower[0][kLeafBits].cost = 0;
  Strides strides;
  u64 least = kNone;
  for (u32 levels = kLeastLevels; levels <= KEYLINK_MAX_LEVELS; ++levels) {
    if (levels > 3 && levels * kLevelCost >= least) break;
    if (levels > 2) lower.push_back(extend_all(lower.back(), 2, levels));
    const Paths second = extend_all(lower.back(), 1, levels);
    const Path root = extend(shape, cost_of, second, 0, levels, shape.height);
    const bool shallow = Model::kPrefersShallow && root.cost != kNone &&
                         is_small_and_shallow(shape, root.level, room);
    if (root.cost >= least && !shallow) continue;
    least = root.cost;
    u32 top = shape.height - root.level.cut.stride;
    strides = {root.level.cut.stride, second[top].level.cut.stride};
    for (u32 left = levels - 2; left > 0; --left) {
      top -= strides.back();
      strides.push_back(lower[left][top].level.cut.stride);
    }
    if (shallow) break;
  }
  return strides;
}

}  // namespace

Strides choose_strides(const TrieShape& shape, const SampledPaths& sample, u64 room,
                       std::int32_t tune) {
  if (tune == KEYLINK_TUNE_PRODUCTS) {
    Strides fewest = choose_cheapest(shape, ProductCostModel{}, room);
    if (!fewest.empty() && shape.levels(fewest).front().end <= room) return fewest;
  }
  RandomCostModel cost_of(shape, sample);
  Strides strides = choose_cheapest(shape, cost_of, room);
  if (strides.empty() || shape.levels(strides).front().end <= room) return strides;
  cost_of.economize(room);
  return choose_cheapest(shape, cost_of, room);
}

}  // namespace keylink::host
