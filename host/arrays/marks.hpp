// A bitmap over positions, which numbers the marked ones. It takes two bits a position, where a
// prefix sum over all of them would take a word.
#pragma once

#include <algorithm>

#include "runtime/context.hpp"

namespace keylink::host {

struct Marks {
  u64* bits;
  const u64* ends;  // for each word of `bits`, the marks up to its end
  u64 positions;

  KEYLINK_FN bool has(u64 position) const {
    return (bits[position / 64] >> position % 64 & 1) != 0;
  }
  /// The marks before `position`.
  KEYLINK_FN u64 rank(u64 position) const {
    return ends[position / 64] - ones_in(bits[position / 64] >> position % 64);
  }
  /// The first mark after `position`, or `positions` if there is none. The search over the words
  /// takes ever longer steps, since the mark is usually near.
  KEYLINK_FN u64 next(u64 position) const {
    const u64 word = position / 64;
    const u64 later = bits[word] >> position % 64 >> 1;
    if (later != 0) return position + 1 + lowest_one(later);
    const u64 words = divide_up(positions, 64);
    u64 reach = 1;
    while (word + reach < words && ends[word + reach] == ends[word]) reach *= 2;
    const u64 found = first_where(word + reach / 2 + 1, std::min(word + reach, words),
                                  [&](u64 other) { return ends[other] != ends[word]; });
    return found == words ? positions : 64 * found + lowest_one(bits[found]);
  }

  KEYLINK_FN static u32 lowest_one(u64 word) { return ones_in(~word & (word - 1)); }
  KEYLINK_FN static u32 ones_in(u64 word) {
    return device::count_ones(u32(word)) + device::count_ones(u32(word >> 32));
  }
};

/// Owns `Marks`, whose bits begin uninitialised.
class MarkBuffer {
 public:
  MarkBuffer(const Context& context, u64 positions)
      : memory_(context.scratch<u64>(2 * divide_up(positions, 64))), positions_(positions) {}

  u64 words() const { return memory_.size() / 2; }
  Marks marks() const { return {memory_.get(), memory_.get() + words(), positions_}; }

  /// Waits for the number of marks, once all are set. `rank` and `next` work from then on.
  u64 count(Context& context) const;

 private:
  Buffer<u64> memory_;
  u64 positions_;
};

}  // namespace keylink::host
