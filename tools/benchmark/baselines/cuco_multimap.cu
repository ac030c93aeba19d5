#include <thrust/iterator/discard_iterator.h>

#include <algorithm>
#include <cuco/static_multimap.cuh>

#include "baselines/cuco_map.cuh"
#include "harness/timing.hpp"
#include "workloads/join.hpp"
#include "workloads/kernels.cuh"

namespace bench {
namespace {

using Pair = cuco::pair<u32, u32>;

/// The matches come in no order, and must hold every pair.
void require_every_pair(const Buffer<Pair>& matches, const Buffer<u32>& keys) {
  const u64 count = keys.size();
  const Buffer<bool> marks(count);
  bool* seen = marks.data();
  const Pair* match = matches.data();
  const u32* key = keys.data();
  check(cudaMemsetAsync(seen, 0, count));
  for_each(count, [=] __device__(u64 i) {
    const u32 value = match[i].second;
    if (value < count && key[value] == match[i].first) seen[value] = true;
  });
  require_all("cuCollections", count, [=] __device__(u64 i) { return seen[i]; });
}

template <class Probing>
JoinTimes times_with(const Join& join) {
  using Map = cuco::static_multimap<u32, u32, cuco::extent<std::size_t>, cuda::thread_scope_device,
                                    cuda::std::equal_to<u32>, Probing>;
  const u64 count = join.keys.size();
  const cuda::transform_iterator pairs(cuda::counting_iterator<i64>(0),
                                       PairAt<u32>{join.keys.data()});
  const auto built = time_builds([&] {
    auto map =
        std::make_unique<Map>(2 * count, cuco::empty_key<u32>{~0U}, cuco::empty_value<u32>{~0U});
    map->insert_async(pairs, pairs + count);
    check(cudaDeviceSynchronize());
    return map;
  });
  const Buffer<Pair> matches(count);
  matches.poison();
  const u32* first = join.queries.data();
  const u32* last = first + join.queries.size();
  const auto retrieve = [&] {
    if (built.table->count(first, last) != count) throw WrongResult("cuCollections' count", 1, 1);
    built.table->retrieve(first, last, thrust::make_discard_iterator(), matches.data());
  };
  const double retrieve_ms = median_gpu_ms(retrieve, kRuns);
  require_every_pair(matches, join.keys);
  return {built.warm_ms, retrieve_ms};
}

}  // namespace

JoinTimes cuco_join_times(const Join& join) {
  using Hash = cuco::default_hash_function<u32>;
  const JoinTimes usual = times_with<cuco::double_hashing<8, Hash>>(join);
  if (join.keys.size() / join.queries.size() > kMaxLinearRepeats) return usual;
  const JoinTimes linear = times_with<cuco::linear_probing<1, Hash>>(join);
  return {std::min(usual.build_ms, linear.build_ms),
          std::min(usual.retrieve_ms, linear.retrieve_ms)};
}

}  // namespace bench
