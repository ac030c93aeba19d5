// Lookups on one CPU thread, against the standard library.
#include <algorithm>
#include <memory_resource>
#include <unordered_map>

#include "cases/measure.hpp"

namespace bench {
namespace {

constexpr u64 kCpuQueries = u64{1} << 18;

/// Each run has its own queries, so that none finds its answers in the cache.
template <class Find>
double nanoseconds_per_hit(const char* what, const std::vector<u64>& keys, const Find& find) {
  std::vector<u64> queries(kCpuQueries);
  std::vector<i64> results(kCpuQueries);
  std::vector<double> times(kRuns);
  for (u64 run = 0; run < kRuns; ++run) {
    const auto position = [&](u64 i) { return random_below(run * kCpuQueries + i, keys.size()); };
    for (u64 i = 0; i < kCpuQueries; ++i) queries[i] = keys[position(i)];
    times[run] =
        wall_ms([&] { std::transform(queries.begin(), queries.end(), results.begin(), find); });
    u64 wrong = 0;
    for (u64 i = 0; i < kCpuQueries; ++i) wrong += results[i] == i64(position(i)) ? 0 : 1;
    if (wrong != 0) throw WrongResult(what, wrong, kCpuQueries);
  }
  return median(times) * 1e6 / kCpuQueries;
}

}  // namespace

void cpu_case(Result& result, Sector sector, const Goal& speedup) {
  const std::vector<u64> ways = sector.count_table();
  std::vector<u64> keys(ways.back());
#pragma omp parallel for
  for (u64 i = 0; i < keys.size(); ++i) keys[i] = sector.word<u64>(ways.data(), i);

  const auto built = time_builds([&] { return keylink::Index<u64>(keys); });
  show_table(result, built.table, {});
  result.record("first_ms", built.first_ms);
  result.show("build_ms", built.warm_ms);
  const auto view = built.table.view();
  const double hit = nanoseconds_per_hit("find", keys, [&](u64 key) { return view.find(key); });
  result.show("hit_ns", hit);

  const double search = nanoseconds_per_hit("std::lower_bound", keys, [&](u64 key) {
    return std::lower_bound(keys.begin(), keys.end(), key) - keys.begin();
  });
  result.record("lower_bound_ns", search);
  result.show("hit/lower_bound", search / hit, speedup);

  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<u64, i64> map(keys.size(), &arena);
  for (u64 i = 0; i < keys.size(); ++i) map.emplace(keys[i], i64(i));
  const double hashed =
      nanoseconds_per_hit("std::unordered_map", keys, [&](u64 key) { return map.at(key); });
  result.record("unordered_map_ns", hashed);
  result.show("hit/unordered_map", hashed / hit, speedup);
}

}  // namespace bench
