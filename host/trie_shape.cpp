#include "trie_shape.hpp"

#include <algorithm>
#include <numeric>

#include "status.hpp"

namespace keylink::host {

const char* TrieShape::objection(const Level& level) const {
  if (level.index == 0) {
    return level.stride > kMostRootStride ? "the root takes at most 23 bits" : nullptr;
  }
  if (level.index + 2 < level.levels && level.stride > kMostDeepStride) {
    return "a level between the root and the last two takes at most 15 bits";
  }
  if (level.stride > kMostLowStride) return "a level takes at most 24 bits";
  if (level.top > tallest_small) return "a node below the root would hold 2^32 keys or more";
  if (level.index == 1 && entries(level) > u64{1} << kMostRootStride) {
    return "the level under the root would have more than 2^23 entries";
  }
  return nullptr;
}

std::vector<TrieShape::Level> TrieShape::levels(const Strides& strides) const {
  std::vector<Level> result;
  u32 top = height;
  for (const u32 stride : strides) {
    result.push_back({u32(result.size()), u32(strides.size()), top, stride});
    top -= stride;
  }
  return result;
}

u64 TrieShape::entries(const Strides& strides) const {
  u64 total = 0;
  for (const Level& level : levels(strides)) total += entries(level);
  return total;
}

Strides TrieShape::forced(const u8* strides) const {
  Strides result(strides, std::find(strides, strides + KEYLINK_MAX_LEVELS, 0));
  if (const u32 sum = std::accumulate(result.begin(), result.end(), 0U);
      sum != height - device::kLeafBits) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "the strides add up to ", sum, ", but must add up to ",
         height - device::kLeafBits, " for these keys");
  }
  while (result.size() < kLeastLevels) result.insert(result.begin(), 0);
  for (const Level& level : levels(result)) {
    if (const char* why = objection(level)) {
      fail(KEYLINK_UNSUITABLE_LAYOUT, "a trie cannot have these strides: ", why);
    }
  }
  return result;
}

}  // namespace keylink::host
