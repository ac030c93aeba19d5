// A multimap is a hashed map from each distinct key to a run of its items, which follow in the
// block:
//
//   value:  | count | first item (`first_bits`) |
//
// So a lookup costs the same however often a key repeats.
#ifndef KEYLINK_DEVICE_MULTIMAP_HPP
#define KEYLINK_DEVICE_MULTIMAP_HPP

#include "lookup.hpp"

namespace keylink::device {

struct Run {
  u64 first;
  u64 count;

  KEYLINK_FN static Run unpack(u64 bits, u32 first_bits) {
    return {bits & ones(first_bits), bits >> first_bits};
  }
  KEYLINK_FN u64 pack(u32 first_bits) const { return count << first_bits | first; }
};

struct MultiMap {
  Hashed map;
  u64 items;  // offset of the array
  u64 item_count;
  u32 item_bytes;
  u32 first_bits;

  KEYLINK_FN u64 item_address(u64 item) const {
    return map.common.address + items + item * item_bytes;
  }

  /// Empty for a miss, and for a run that a damaged table would lead beyond its items.
  KEYLINK_FN Run run(const keylink_view& view, Match match) const {
    const Run named = Run::unpack(match.found ? value_bits(view, match) : 0, first_bits);
    return named.first + named.count <= item_count ? named : Run{0, 0};
  }
};

KEYLINK_FN MultiMap read_multimap(const keylink_view& view) {
  if (!read_view<Common>(view).has(kMultiValues)) trap();
  return read_view<MultiMap>(view);
}

}  // namespace keylink::device

#endif
