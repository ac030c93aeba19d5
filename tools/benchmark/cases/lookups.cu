#include "cases/lookups.hpp"

#include <keylink/device/views.hpp>

#include "workloads/kernels.cuh"

namespace bench {
namespace {

using keylink::IndexView;

template <class Key>
struct FoldedValue {
  keylink::FrozenMapView<Key, Key> map;
  __device__ i64 find(Key key) const { return fold_to_32(map.get(key, Key{kMiss})); }
};

struct FoldedKey {
  IndexView<u64> index;
  __device__ i64 find(u64 position) const { return fold_to_32(index.key_at(i64(position))); }
};

}  // namespace

template <class Key>
double index_rate(const keylink_view& index, const Queries<Key>& queries) {
  return find_rate("find", IndexView<Key>{{index}}, queries);
}

template <class Key>
double map_rate(const keylink_view& map, const Queries<Key>& queries) {
  return find_rate("get", FoldedValue<Key>{{{map}}}, queries);
}

double key_at_rate(const keylink_view& index, const Queries<u64>& positions) {
  return find_rate("key_at", FoldedKey{{{index}}}, positions);
}

template <class Key>
void require_positions(const keylink_view& index, const Buffer<Key>& chunk, u64 first) {
  const IndexView<Key> view{{index}};
  const Key* keys = chunk.data();
  require_all("find on every key", chunk.size(),
              [=] __device__(u64 i) { return view.find(keys[i]) == i64(first + i); });
}

template <class Key>
void require_keys(const keylink_view& index, const Buffer<Key>& chunk, u64 first) {
  const IndexView<Key> view{{index}};
  const Key* keys = chunk.data();
  require_all("key_at on every position", chunk.size(),
              [=] __device__(u64 i) { return view.key_at(i64(first + i)) == keys[i]; });
}

double index_product_ms(const keylink_view& index, const u64* keys, RingProduct& product) {
  const IndexView<u64> view{{index}};
  return keys == nullptr ? product_ms("find and key_at", view, view, product)
                         : product_ms("find", view, StoredStates{keys}, product);
}

template double index_rate(const keylink_view&, const Queries<u32>&);
template double index_rate(const keylink_view&, const Queries<u64>&);
template double index_rate(const keylink_view&, const Queries<u128>&);
template double index_rate(const keylink_view&, const Queries<Row12>&);
template double map_rate(const keylink_view&, const Queries<u32>&);
template double map_rate(const keylink_view&, const Queries<u64>&);
template void require_positions(const keylink_view&, const Buffer<u32>&, u64);
template void require_positions(const keylink_view&, const Buffer<u64>&, u64);
template void require_positions(const keylink_view&, const Buffer<u128>&, u64);
template void require_keys(const keylink_view&, const Buffer<u64>&, u64);
template void require_keys(const keylink_view&, const Buffer<u128>&, u64);

}  // namespace bench
