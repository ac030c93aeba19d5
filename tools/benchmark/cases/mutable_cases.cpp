// Cases for `HashMap`, each beside `cuco::static_map` with as many slots.
#include <algorithm>

#include "baselines/cucollections.hpp"
#include "cases/cases.hpp"
#include "key_sets/key_sets.hpp"
#include "workloads/updates.hpp"

namespace bench {
namespace {

/// Shows a rate and, if the baseline has one, their ratio.
void compare(Result& result, const std::string& name, double rate, double cuco,
             const Goal& goal = {}) {
  result.show(name, rate);
  if (!kHaveCuco) return;
  result.record("cuco_" + name, cuco);
  result.show(name + "/cuco", rate / cuco, goal);
}

template <class Key>
void show_inserts_and_lookups(Result& result, u64 count, u64 capacity, const Goal& to_cuco,
                              const Goal& hit_to_cuco) {
  const InsertWorkload<Key> workload{capacity, shuffled_keys<Key>(count), shuffled_hits<Key>(count),
                                     shuffled_misses<Key>(count)};
  const MapRates view = view_map_rates(workload);
  const MapRates bulk = bulk_map_rates(workload);
  MapRates cuco{};
  if constexpr (kHaveCuco) {
    cuco = cuco_map_rates(workload);
    result.record("cuco_bytes", double(cuco.bytes));
  }
  result.record("bytes", double(view.bytes));
  result.show("B/key", double(view.bytes) / double(count));
  compare(result, "insert", view.insert, cuco.insert, to_cuco);
  compare(result, "hit", view.hit, cuco.hit, hit_to_cuco);
  compare(result, "miss", view.miss, cuco.miss, to_cuco);
  result.show("bulk_insert", bulk.insert);
  result.show("bulk_hit", bulk.hit);
  result.show("bulk_miss", bulk.miss);
}

template <class Key>
void show_counting(Result& result, const std::string& name, const Histogram<Key>& histogram,
                   const Goal& to_cuco) {
  double cuco = 0;
  if constexpr (kHaveCuco)
    cuco = std::max(cuco_ref_count_rate(histogram), cuco_bulk_count_rate(histogram));
  compare(result, name, view_count_rate(histogram), cuco, to_cuco);
  result.show("bulk_" + name, bulk_count_rate(histogram));
}

/// With skewed keys, one atomic for each item would queue on a few addresses. So KeyLink and
/// cuCollections both use their bulk calls, which combine equal keys first.
template <class Key>
void show_skewed(Result& result, const std::string& name, const Histogram<Key>& histogram,
                 const Goal& to_cuco) {
  double cuco = 0;
  if constexpr (kHaveCuco) cuco = cuco_bulk_count_rate(histogram);
  compare(result, name, bulk_count_rate(histogram), cuco, to_cuco);
}

}  // namespace

template <class Key>
void mutable_case(Result& result, u64 count, const Goal& to_cuco, const Goal& hit_to_cuco) {
  show_inserts_and_lookups<Key>(result, count, count, to_cuco, hit_to_cuco);
  show_counting(result, "count1", make_histogram<Key>(count, count, Distribution::round_robin),
                to_cuco);
  show_counting(result, "count10", make_histogram<Key>(count, count / 10, Distribution::uniform),
                to_cuco);
}

template <class Key>
void skew_case(Result& result, u64 count, const Goal& equal_to_cuco) {
  result.layout = "(bulk add on both sides)";
  show_skewed(result, "equal", make_histogram<Key>(count, count / 10, Distribution::equal),
              equal_to_cuco);
  show_skewed(result, "zipf", make_histogram<Key>(count, count / 10, Distribution::zipf), {});
}

template <class Key>
void high_load_case(Result& result, u64 count) {
  // A table has twice as many slots as its capacity, so this fills 90% of them.
  show_inserts_and_lookups<Key>(result, count, count * 10 / 18, {}, {});
}

template void mutable_case<u32>(Result&, u64, const Goal&, const Goal&);
template void mutable_case<u64>(Result&, u64, const Goal&, const Goal&);
template void skew_case<u32>(Result&, u64, const Goal&);
template void skew_case<u64>(Result&, u64, const Goal&);
template void high_load_case<u32>(Result&, u64);
template void high_load_case<u64>(Result&, u64);

}  // namespace bench
