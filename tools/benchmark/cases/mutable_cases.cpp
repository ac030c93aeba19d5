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
void show_filling(Result& result, u64 count, u64 capacity, const Goal& to_cuco,
                  const Goal& hit_to_cuco) {
  const Filling<Key> filling{capacity, shuffled_keys<Key>(count), shuffled_hits<Key>(count),
                             shuffled_misses<Key>(count)};
  const FillRates view = view_fill_rates(filling);
  const FillRates bulk = bulk_fill_rates(filling);
  FillRates cuco{};
  if constexpr (kHaveCuco) {
    cuco = cuco_fill_rates(filling);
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
void show_counting(Result& result, const std::string& name, const Tally<Key>& tally,
                   const Goal& to_cuco) {
  double cuco = 0;
  if constexpr (kHaveCuco) cuco = std::max(cuco_ref_count_rate(tally), cuco_bulk_count_rate(tally));
  compare(result, name, view_count_rate(tally), cuco, to_cuco);
  result.show("bulk_" + name, bulk_count_rate(tally));
}

/// One atomic for each item would queue on a few addresses, so both sides use their bulk calls.
template <class Key>
void show_skewed(Result& result, const std::string& name, const Tally<Key>& tally) {
  double cuco = 0;
  if constexpr (kHaveCuco) cuco = cuco_bulk_count_rate(tally);
  compare(result, name, bulk_count_rate(tally), cuco);
}

}  // namespace

template <class Key>
void mutable_case(Result& result, u64 count, const Goal& to_cuco, const Goal& hit_to_cuco) {
  show_filling<Key>(result, count, count, to_cuco, hit_to_cuco);
  show_counting(result, "count1", make_tally<Key>(count, count, Spread::in_turn), to_cuco);
  show_counting(result, "count10", make_tally<Key>(count, count / 10, Spread::uniform), to_cuco);
}

template <class Key>
void skew_case(Result& result, u64 count) {
  result.layout = "(bulk add on both sides)";
  show_skewed(result, "equal", make_tally<Key>(count, count / 10, Spread::equal));
  show_skewed(result, "zipf", make_tally<Key>(count, count / 10, Spread::zipf));
}

template <class Key>
void crowded_case(Result& result, u64 count) {
  show_filling<Key>(result, count, count * 10 / 18, {}, {});
}

template void mutable_case<u32>(Result&, u64, const Goal&, const Goal&);
template void mutable_case<u64>(Result&, u64, const Goal&, const Goal&);
template void skew_case<u32>(Result&, u64);
template void skew_case<u64>(Result&, u64);
template void crowded_case<u32>(Result&, u64);
template void crowded_case<u64>(Result&, u64);

}  // namespace bench
