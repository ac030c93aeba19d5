// Each of these must stop the compiler. The first four need the owners, the others only the views.
#if defined(FLOAT_KEYS)
#include <keylink/index.hpp>
auto misuse(const std::vector<double>& keys) { return keylink::Index<double>(keys).view(); }
#elif defined(FLOAT_QUERIES)
#include <keylink/index.hpp>
auto misuse(const keylink::Index<int>& index) { return index.find(std::vector{1.5}); }
#elif defined(NARROWED_KEYS)
#include <keylink/index.hpp>
auto misuse(const std::vector<long>& keys) { return keylink::Index<int>(keys); }
#elif defined(CONST_OUTPUT)
#include <keylink/hash_map.hpp>
auto misuse(const std::vector<int>& items) { keylink::HashMap<int, int>().get(items, 0, items); }
#endif

#include <keylink/device/views.hpp>

#if defined(FLOAT_IN_AN_INDEX)
auto misuse(keylink::IndexView<int> index) { return index.find(1.5); }
#elif defined(FLOAT_IN_A_FROZEN_MAP)
auto misuse(keylink::FrozenMapView<int, int> map) { return map.get(1.5, 0); }
#elif defined(FLOAT_IN_A_MULTIMAP)
auto misuse(keylink::MultiMapView<int, int> map) { return map.count(1.5); }
#elif defined(FLOAT_IN_A_SET)
auto misuse(keylink::HashSetView<int> set) { return set.insert(1.5); }
#elif defined(FLOAT_IN_A_MAP)
auto misuse(keylink::HashMapView<int, int> map) { return map.add(1.5, 1); }
#elif defined(FLOAT_IN_A_COUNTER)
auto misuse(keylink::DistinctCounterView<> counter) { return counter.add(1.5); }
#elif defined(WIDE_MUTABLE_KEYS)
struct Row {
  char bytes[17];
};
keylink::HashSetView<Row> misuse;
#elif defined(SHORT_MUTABLE_VALUES)
keylink::HashMapView<int, short> misuse;
#endif
