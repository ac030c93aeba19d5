// Answers a request through the C++ views. It follows the release's <keylink/device/views.hpp>, or
// the source that the release emitted.
#pragma once

#include "request.hpp"

namespace release {
namespace {  // so that each file that includes this compiles and runs a copy of its own

struct ViewLookups {
  template <class Key>
  RELEASE_FN static long long answer(const Request& request, int i, Key key) {
    using Value = long long;
    const keylink::IndexView<Key> index{{request.view}};
    const keylink::HashMapView<Key, Value> map{{{}, request.view}};
    Value value = 0;
    switch (request.operation) {
      case Operation::find:
        return index.find(key);
      case Operation::is_key_at:
        return index.key_at(i) == key;
      case Operation::get:
        return keylink::FrozenMapView<Key, Value>{{request.view}}.get(key, -1);
      case Operation::hash_get:
        return map.get(key, -1);
      case Operation::hash_add:
        return map.add(key, 1).value;
      case Operation::hash_erase:
        return map.erase(key);
      case Operation::read_slot:
        return map.read_slot(i, key, value) ? value : -1;
      case Operation::sum_values:
        for (Value each : keylink::MultiMapView<Key, Value>{{request.view}}.equal_range(key)) {
          value += each;
        }
        return value;
      default:
        keylink::DistinctCounterView<Key>{request.view}.add(key);
        return 0;
    }
  }
};

}  // namespace
}  // namespace release
