#pragma once

#include "on_device.hpp"

namespace keylink::test {

/// The keys 0 to `count` - 1 in the order of a set's slots, whatever the threads that list them.
template <class Key>
std::vector<Key> in_slot_order(std::size_t count) {
  HashSet<Key> set;
  set.insert(counting(count));
  std::vector<Key> keys;
  const auto view = set.view();
  for (std::int64_t slot = 0; slot < view.slot_count(); ++slot) {
    if (Key key{}; view.read_slot(slot, key)) keys.push_back(key);
  }
  return keys;
}

}  // namespace keylink::test
