// A table's shape is the part of its view that selects and shapes the lookup: the layout, the
// types, and fields such as a trie's strides. Code that is compiled for one shape has those as
// constants, so that the other layouts vanish, shifts become immediates and the levels unroll.
#ifndef KEYLINK_DEVICE_SHAPE_HPP
#define KEYLINK_DEVICE_SHAPE_HPP

#include "descriptor.hpp"

namespace keylink::device {

/// What the ordinary views are compiled for.
struct AnyShape {
  static constexpr bool kConstant = false;
  KEYLINK_FN static const keylink_view& apply(const keylink_view& view) { return view; }
  KEYLINK_FN static const keylink_view& assume(const keylink_view& view) { return view; }
};

/// For code that is compiled in advance and inlined later, into a caller that writes a shape into
/// the view as constants. It gives right answers on any view, but is quick only on such a one.
struct CallersShape : AnyShape {
  static constexpr bool kConstant = true;
};

/// The bits of a view's word that are set in `Mask` equal those of `Bits`.
template <u32 Word, u64 Mask, u64 Bits>
struct KnownBits {
  KEYLINK_FN static u64 difference(const keylink_view& view) {
    return (view.words[Word] & Mask) ^ Bits;
  }
  KEYLINK_FN static void write(keylink_view& view) {
    view.words[Word] = (view.words[Word] & ~Mask) | Bits;
  }
};

/// One shape, as a list of `KnownBits`. keylink_emit writes such a type for a table.
template <class... Known>
struct Shape {
  static constexpr bool kConstant = true;

  /// The same view, with the shape as constants. Traps on a table of another shape.
  KEYLINK_FN static keylink_view apply(const keylink_view& view) {
    const u64 difference = (Known::difference(view) | ...);
    if (keep_whole(u32(difference) | top_bits(difference)) != 0) trap();
    return assume(view);
  }

  /// The same, for a view that has passed `apply`.
  KEYLINK_FN static keylink_view assume(keylink_view view) {
    (Known::write(view), ...);
    return view;
  }
};

}  // namespace keylink::device

#endif
