#include <keylink/hash_map.hpp>

#include "workloads/updates.cuh"

namespace bench {
namespace {

template <class Key>
struct Inserter {
  keylink::HashMapView<Key, Key> map;
  __device__ void operator()(Key key, Key position) const { map.insert(key, position); }
};

template <class Key>
struct Adder {
  keylink::HashMapView<Key, Key> map;
  __device__ void operator()(Key key, Key /*position*/) const { map.add(key, 1); }
};

template <class Key>
struct Finder {
  keylink::HashMapView<Key, Key> map;
  __device__ i64 find(Key key) const {
    Key value = 0;
    return map.find(key, value) ? i64{u32(value)} : -1;
  }
};

template <class T>
keylink::Span<T> on_gpu(const Buffer<T>& buffer) {
  return keylink::device_span(buffer.data(), buffer.size());
}

template <class Key>
keylink::HashMap<Key, Key> fixed_map(u64 capacity) {
  keylink::Options options;
  options.device = keylink::Device::cuda();
  keylink::HashMap<Key, Key> map(i64(capacity), options);
  map.set_growth(0);
  return map;
}

template <class Key>
Buffer<Key> counting_from(Key first, u64 count) {
  Buffer<Key> numbers(count);
  Key* out = numbers.data();
  for_each(count, [=] __device__(u64 i) { out[i] = first + Key(i); });
  return numbers;
}

template <class Key>
void require_low_halves(const Buffer<Key>& values, const Buffer<u32>& expected) {
  const Key* got = values.data();
  const u32* right = expected.data();
  require_all("bulk get", values.size(), [=] __device__(u64 i) { return u32(got[i]) == right[i]; });
}

/// Unlike the kernels, this writes results as wide as the values.
template <class Key>
double bulk_get_rate(const keylink::HashMap<Key, Key>& map, const Queries<Key>& queries) {
  const Buffer<Key> values(queries.keys.size());
  values.poison();
  const double ms =
      median_gpu_ms([&] { map.get(on_gpu(queries.keys), ~Key{0}, on_gpu(values)); }, kRuns);
  require_low_halves(values, queries.expected);
  return double(values.size()) / ms / 1e6;
}

}  // namespace

template <class Key>
FillRates view_fill_rates(const Filling<Key>& filling) {
  auto map = fixed_map<Key>(filling.capacity);
  const double insert = update_rate(filling.keys.size(), [&] {
    map.clear();
    update_each(filling.keys, Inserter<Key>{map.view()});
  });
  const Finder<Key> table{map.view()};
  require_filled("insert", table, filling.keys);
  return {insert, find_rate("find", table, filling.hits), find_rate("find", table, filling.misses),
          u64(map.nbytes())};
}

template <class Key>
double view_count_rate(const Tally<Key>& tally) {
  auto map = fixed_map<Key>(tally.counts.size());
  const double rate = update_rate(tally.items.size(), [&] {
    map.clear();
    update_each(tally.items, Adder<Key>{map.view()});
  });
  require_counts("add", Finder<Key>{map.view()}, tally);
  return rate;
}

template <class Key>
FillRates bulk_fill_rates(const Filling<Key>& filling) {
  auto map = fixed_map<Key>(filling.capacity);
  const auto positions = counting_from<Key>(0, filling.keys.size());
  const double insert = update_rate(filling.keys.size(), [&] {
    map.clear();
    map.insert(on_gpu(filling.keys), on_gpu(positions));
  });
  require_filled("bulk insert", Finder<Key>{map.view()}, filling.keys);
  return {insert, bulk_get_rate(map, filling.hits), bulk_get_rate(map, filling.misses),
          u64(map.nbytes())};
}

template <class Key>
double bulk_count_rate(const Tally<Key>& tally) {
  auto map = fixed_map<Key>(tally.counts.size());
  const auto one = counting_from<Key>(1, 1);
  const keylink::Span<Key> ones(one.data(), tally.items.size(), keylink::Device::cuda(), 0);
  const double rate = update_rate(tally.items.size(), [&] {
    map.clear();
    map.add(on_gpu(tally.items), ones);
  });
  require_counts("bulk add", Finder<Key>{map.view()}, tally);
  return rate;
}

template FillRates view_fill_rates(const Filling<u32>&);
template FillRates view_fill_rates(const Filling<u64>&);
template FillRates bulk_fill_rates(const Filling<u32>&);
template FillRates bulk_fill_rates(const Filling<u64>&);
template double view_count_rate(const Tally<u32>&);
template double view_count_rate(const Tally<u64>&);
template double bulk_count_rate(const Tally<u32>&);
template double bulk_count_rate(const Tally<u64>&);

}  // namespace bench
