// A bitmap over positions, which numbers the marked ones. It takes two bits a position, where a
// prefix sum over all of them would take a word.
#pragma once

#include "runtime/context.hpp"

namespace keylink::host {

struct Marks {
  u64* bits;
  const u64* ends;  // for each word of `bits`, the marks up to its end

  KEYLINK_FN bool has(u64 position) const {
    return (bits[position / 64] >> position % 64 & 1) != 0;
  }
  /// The marks before `position`.
  KEYLINK_FN u64 rank(u64 position) const {
    return ends[position / 64] - ones_in(bits[position / 64] >> position % 64);
  }
  KEYLINK_FN static u32 ones_in(u64 word) {
    return device::count_ones(u32(word)) + device::count_ones(u32(word >> 32));
  }
};

/// Owns `Marks`, whose bits begin uninitialised.
class MarkBuffer {
 public:
  MarkBuffer(const Context& context, u64 positions)
      : memory_(context.scratch<u64>(2 * divide_up(positions, 64))) {}

  u64 words() const { return memory_.size() / 2; }
  Marks marks() const { return {memory_.get(), memory_.get() + words()}; }

  /// Waits for the number of marks, once all are set. `rank` works from then on.
  u64 count(Context& context) const;

 private:
  Buffer<u64> memory_;
};

}  // namespace keylink::host
