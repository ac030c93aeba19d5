// The sparse trie: ordered keys that are dense in their bits but repeat no subtree, such as a
// thinned basis. It has the entries of radix.hpp, with a bit for each digit that some key has.
// Every path has the same length, and the children of the last level are the keys' positions. So a
// level costs one load and a popcount, and a miss leaves at the first digit that no key has.
//
// The guide over the positions is followed by one over the entries below the root.
#ifndef KEYLINK_DEVICE_SPARSE_TRIE_HPP
#define KEYLINK_DEVICE_SPARSE_TRIE_HPP

#include "radix.hpp"

namespace keylink::device {

struct SparseTrie : Radix {
  template <bool Constant = false, class Word>
  KEYLINK_FN Match find(Word key) const {
    const Word path = path_of(key);
    if (!(path >> root_shift < to_word<Word>(u64{roots}))) return miss();
    u32 at = u32(low_word(path >> root_shift));
    if constexpr (Constant) {
      KEYLINK_UNROLL
      for (u32 level = 8 * sizeof(Word) / kDigitBits; level != 0; --level) {
        if (level <= levels() && !descend(at, path, (level - 1) * kDigitBits)) return miss();
      }
    } else {
      u32 shift = root_shift;
      KEYLINK_NO_UNROLL
      do {
        shift -= kDigitBits;
        if (!descend(at, path, shift)) return miss();
      } while (shift != 0);
    }
    return {true, at};
  }

  /// The number of keys before `key`.
  template <class Word>
  KEYLINK_FN u64 rank_of(Word key) const {
    if (precedes_root(key)) return 0;
    Word path = path_of(key);
    if (!(path >> root_shift < to_word<Word>(u64{roots}))) return common.count;
    u32 at = u32(low_word(path >> root_shift));
    u32 level_end = roots;
    KEYLINK_NO_UNROLL
    for (u32 shift = root_shift; shift != 0;) {
      shift -= kDigitBits;
      // Where a digit is absent, the walk goes on to the least key under the next child.
      if (!descend(at, path, shift)) {
        ++at;
        path = Word{};
      }
      const u64 last = entry(level_end - 1);
      level_end = top_bits(last) + count_ones(u32(last));
      if (at == level_end) return common.count;
    }
    return at;
  }

  template <class Word>
  KEYLINK_FN Word key_at(u64 position) const {
    Word path{};
    u32 child = u32(position);
    KEYLINK_NO_UNROLL
    for (u32 shift = 0; shift != root_shift; shift += kDigitBits) {
      const u32 parent =
          parent_of(child, shift == 0 ? 0 : roots, shift == 0 ? 0 : radix_guide_words(common.count),
                    [&](u32 at) { return top_bits(entry(at)); });
      const u64 step = entry(parent);
      path = path | to_word<Word>(u64{select_bit(u32(step), child - top_bits(step))}) << shift;
      child = parent;
    }
    return key_of(path | to_word<Word>(u64{child}) << root_shift);
  }

 private:
  /// Moves `at` to the child for the path's digit, and says whether there is one.
  template <class Word>
  KEYLINK_FN bool descend(u32& at, Word path, u32 shift) const {
    const u64 step = entry(at);
    const u32 digits = up_to_digit(step, path, shift);
    at = top_bits(step) + count_ones(digits) - 1;
    return int(digits) < 0;
  }
};

}  // namespace keylink::device

#endif
