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
MapRates view_map_rates(const InsertWorkload<Key>& workload) {
  auto map = fixed_map<Key>(workload.capacity);
  const double insert = update_rate(workload.keys.size(), [&] {
    map.clear();
    update_each(workload.keys, Inserter<Key>{map.view()});
  });
  const Finder<Key> table{map.view()};
  require_filled("insert", table, workload.keys);
  return {insert, find_rate("find", table, workload.hits),
          find_rate("find", table, workload.misses), u64(map.nbytes())};
}

template <class Key>
double view_count_rate(const Histogram<Key>& histogram) {
  auto map = fixed_map<Key>(histogram.counts.size());
  const double rate = update_rate(histogram.items.size(), [&] {
    map.clear();
    update_each(histogram.items, Adder<Key>{map.view()});
  });
  require_counts("add", Finder<Key>{map.view()}, histogram);
  return rate;
}

template <class Key>
MapRates bulk_map_rates(const InsertWorkload<Key>& workload) {
  auto map = fixed_map<Key>(workload.capacity);
  const auto positions = counting_from<Key>(0, workload.keys.size());
  const double insert = update_rate(workload.keys.size(), [&] {
    map.clear();
    map.insert(on_gpu(workload.keys), on_gpu(positions));
  });
  require_filled("bulk insert", Finder<Key>{map.view()}, workload.keys);
  return {insert, bulk_get_rate(map, workload.hits), bulk_get_rate(map, workload.misses),
          u64(map.nbytes())};
}

template <class Key>
double bulk_count_rate(const Histogram<Key>& histogram) {
  auto map = fixed_map<Key>(histogram.counts.size());
  const auto one = counting_from<Key>(1, 1);
  const keylink::Span<Key> ones(one.data(), histogram.items.size(), keylink::Device::cuda(), 0);
  const double rate = update_rate(histogram.items.size(), [&] {
    map.clear();
    map.add(on_gpu(histogram.items), ones);
  });
  require_counts("bulk add", Finder<Key>{map.view()}, histogram);
  return rate;
}

template MapRates view_map_rates(const InsertWorkload<u32>&);
template MapRates view_map_rates(const InsertWorkload<u64>&);
template MapRates bulk_map_rates(const InsertWorkload<u32>&);
template MapRates bulk_map_rates(const InsertWorkload<u64>&);
template double view_count_rate(const Histogram<u32>&);
template double view_count_rate(const Histogram<u64>&);
template double bulk_count_rate(const Histogram<u32>&);
template double bulk_count_rate(const Histogram<u64>&);

}  // namespace bench
