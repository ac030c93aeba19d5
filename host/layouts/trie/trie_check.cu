#include "layouts/trie/trie_check.hpp"

#include <numeric>

#include "layouts/trie/trie_levels.hpp"
#include "table/checks.hpp"

namespace keylink::host {

void check_trie_header(const Header& header) {
  const u32 word_bits = word_bits_of(header);
  const auto trie = device::read_view<device::Trie>(header.view);
  const TrieFormat format = format_of(trie);
  const Strides& strides = format.strides;
  require(strides.size() <= KEYLINK_MAX_LEVELS && format.child_bits < 32 &&
              *std::max_element(strides.begin(), strides.end()) <= kMostStride &&
              std::accumulate(strides.begin(), strides.end(), device::kLeafBits) <= word_bits,
          "its strides are impossible");
  device::Trie rebuilt = trie;
  set_format(rebuilt, format);
  require(std::memcmp(&rebuilt, &trie, sizeof trie) == 0 && trie.root_shift < word_bits,
          "its shifts disagree with its strides");
  require((trie.common.layout & device::kLongCounts) == 0 || trie.common.count >> 32 != 0,
          "it has too few keys for long counts");
  const TrieLevels levels(trie, header);
  require(levels[0].begin == trie.root && levels[0].end == levels[0].begin + levels[0].mask() + 1,
          "its root has the wrong size");
  for (u32 level = 1; level < levels.count; ++level) {
    require(
        levels[level].begin < levels[level].end && (levels[level].end & levels[level].mask()) == 0,
        "a level does not hold whole nodes");
  }
  require(holds_array(header, sizeof header, levels[0].end, 8) &&
              holds_array(header, trie.guide, levels[0].end, 4),
          "its levels lie outside it");
}

/// Bottom up, since each level's checks walk the levels below it.
void check_trie_arrays(Context& context, const keylink_table& loaded) {
  const auto trie = loaded.view<device::Trie>();
  const TrieLevels levels(trie, loaded.header);
  for (u32 level = levels.count; level-- != 0;) {
    const u64 first = levels[level].begin;
    const u64 entries = levels[level].end - first;
    reject_if_any(context, level + 1 < levels.count ? entries : 0,
                  "an entry leads outside its level", [=] KEYLINK_LAMBDA(u64 i) {
                    const u64 child = levels.child(level, first + i);
                    return child < levels[level + 1].begin || child >= levels[level + 1].end;
                  });
    reject_if_any(context, entries, "its counts do not add up", [=] KEYLINK_LAMBDA(u64 i) {
      const u64 digit = i & levels[level].mask();
      const u64 through = levels.through(level, first + i);
      if (digit == 0 && levels.before(level, first + i) != 0) return true;
      if (digit != levels[level].mask()) return through != levels.before(level, first + i + 1);
      return level == 0 ? through != trie.common.count
                        : through >> (levels.is_long(level) ? 40 : 32) != 0;
    });
    reject_if_any(context, entries, "its guide misleads", [=] KEYLINK_LAMBDA(u64 i) {
      return trie.guide_word(u32(first + i), levels[level].narrow) !=
             levels.guide_word(level, first + i);
    });
  }
}

}  // namespace keylink::host
