// Sweeps over ordered keys in bounded scratch.
#pragma once

#include <algorithm>

#include "arrays/order.hpp"

namespace keylink::host {

/// The keys at positions [first, end), and their neighbours within the halo.
template <class Word>
struct KeyPiece {
  const Word* window;
  u64 window_first;
  u64 first;
  u64 end;

  KEYLINK_FN const Word& operator[](u64 position) const { return window[position - window_first]; }
};

template <class Word>
class KeyPieces {
 public:
  /// Each piece comes with `halo` more keys on each side. The caller needs `extra_bytes` of scratch
  /// for each key of a piece, and the two together take a quarter of the limit.
  KeyPieces(Context& context, const OrderedKeys<Word>& keys, u64 halo, u64 extra_bytes)
      : context_(context),
        keys_(keys),
        halo_(halo),
        length_(std::min({context.scratch_limit() / 4 / (sizeof(Word) + extra_bytes), u64{1} << 26,
                          keys.count()})) {}

  /// The most keys in a piece.
  u64 length() const { return length_; }

  /// Calls `visit(piece)` for each piece, in order.
  template <class Visit>
  void each(const Visit& visit) {
    const u64 count = keys_.count();
    for (u64 first = 0; first < count; first += length_) {
      const u64 end = std::min(first + length_, count);
      const u64 window_first = first - std::min(first, halo_);
      const Word* window = keys_.words(context_, window_first,
                                       std::min(end + halo_, count) - window_first, scratch_);
      visit(KeyPiece<Word>{window, window_first, first, end});
    }
  }

 private:
  Context& context_;
  const OrderedKeys<Word>& keys_;
  const u64 halo_;
  const u64 length_;
  Buffer<Word> scratch_;
};

}  // namespace keylink::host
