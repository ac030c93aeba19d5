// The steps that cases share: timing a build, and showing a table's figures beside the baselines'.
#pragma once

#include <map>
#include <optional>

#include <keylink/keylink.hpp>

#include "baselines/cucollections.hpp"
#include "cases/cases.hpp"
#include "harness/timing.hpp"
#include "workloads/queries.hpp"

namespace bench {

template <class T>
keylink::Span<T> span(const Buffer<T>& buffer) {
  return keylink::device_span(buffer.data(), buffer.size());
}

inline void show_table(Result& result, const keylink::Table& table, const Goals& goals) {
  const auto strides = table.strides();
  const auto bytes = double(table.nbytes());
  result.layout = to_string(table.encoding());
  result.strides.assign(strides.begin(), strides.end());
  result.record("keys", double(table.size()));
  result.record("reads_per_lookup", table.info().reads_per_lookup);
  result.figures.push_back({"bytes", bytes, goals.bytes, !strides.empty() || goals.bytes.required});
  result.figures.push_back({"B/key", bytes / double(table.size()), goals.bytes_per_key,
                            strides.empty() || goals.bytes_per_key.required});
}

/// Times `build` from an empty pool and from a warm one, and shows the table.
template <class Build>
auto show_build(Result& result, const Goals& goals, const Build& build) {
  trim_pool();
  auto built = time_builds(build);
  show_table(result, built.table, goals);
  const bool as_rate = goals.build_rate.required.has_value();
  const double rate = double(built.table.size()) / built.warm_ms / 1e6;
  result.figures.push_back({"first_ms", built.first_ms, {}, !as_rate});
  result.figures.push_back({"build_ms", built.warm_ms, goals.build_ms, !as_rate});
  result.figures.push_back({"build", rate, goals.build_rate, as_rate});
  return built;
}

template <class Key>
auto show_index(Result& result, const Goals& goals, const Buffer<Key>& keys,
                const keylink::Options& options = {}) {
  return show_build(result, goals, [&] { return keylink::Index<Key>(span(keys), options); });
}

inline void show_peak(Result& result) { result.show("peak_GB", double(peak_pool_bytes()) / 1e9); }

/// A table's figures. A case keeps these and frees the table, to leave the baselines its memory.
struct TableFigures {
  u64 bytes;
  double build_ms;
  double hits;
  std::optional<double> misses;
};

template <class Key>
void show_against_floor(Result& result, const Goals& goals, const TableFigures& rates,
                        const Queries<Key>& queries) {
  const double floor = floor_rate(rates.bytes, queries);
  result.record("floor", floor);
  result.show("hit", rates.hits);
  result.show("hit/floor", rates.hits / floor, goals.hit_to_floor);
  if (!rates.misses) return;
  result.record("miss", *rates.misses);
  result.show("miss/floor", *rates.misses / floor, goals.miss_to_floor);
}

/// The shuffled, sorted and map cases of one size have the same keys, so cuCollections is measured
/// once for them all.
template <class Key>
void show_against_cuco(Result& result, const Goals& goals, const TableFigures& rates, u64 count) {
  if constexpr (kHaveCuco) {
    static std::map<u64, CucoFigures> measured;
    if (measured.count(count) == 0) measured.emplace(count, cuco_figures<Key>(count));
    const CucoFigures& cuco = measured.at(count);
    result.record("cuco_hit", cuco.hits);
    result.record("cuco_miss", cuco.misses);
    result.record("cuco_build_ms", cuco.build_ms);
    result.show("hit/cuco", rates.hits / cuco.hits, goals.hit_to_cuco);
    result.show("build/cuco", cuco.build_ms / rates.build_ms, goals.build_to_cuco);
  }
}

}  // namespace bench
