// Cases whose ascending keys never exist all at once.
#include <omp.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "cases/lookups.hpp"
#include "cases/measure.hpp"
#include "key_sets/key_sets.hpp"

namespace bench {
namespace {

/// `generate(first, size)` gives the keys from position `first`, the same each time.
template <class Key, class Generate>
keylink::Index<Key> build_and_check(Result& result, const Goals& goals, u64 count, u64 chunk_size,
                                    const Generate& generate) {
  const auto for_each_chunk = [&](const auto& use) {
    for (u64 first = 0; first < count; first += chunk_size) {
      use(generate(first, std::min(chunk_size, count - first)), first);
    }
  };

  double ms = 0;
  std::optional<keylink::Index<Key>> index;
  {
    keylink::IndexBuilder<Key> builder;
    for_each_chunk([&](const Buffer<Key>& chunk, u64 /*first*/) {
      check(cudaDeviceSynchronize());
      ms += wall_ms([&] { builder.add(span(chunk)); });
    });
    ms += wall_ms([&] { index.emplace(builder.finish()); });
  }
  show_table(result, *index, goals);
  result.show("build", double(count) / ms / 1e6, goals.build_rate);
  show_peak(result);

  const keylink_view& view = index->raw_view();
  Queries<Key> hits;
  for_each_chunk([&](const Buffer<Key>& chunk, u64 first) {
    require_positions(view, chunk, first);
    require_keys(view, chunk, first);
    collect_hits(hits, chunk, first, count);
  });
  result.show("found", double(count));
  result.show("hit", index_rate(view, hits));
  return *index;
}

template <class Key>
keylink::Index<Key> build_sector(Result& result, Sector sector, const Goals& goals) {
  constexpr u64 kChunkBytes = u64{1} << 31;
  return build_and_check<Key>(
      result, goals, sector.count_table().back(), kChunkBytes / sizeof(Key),
      [&](u64 first, u64 size) { return sector_keys<Key>(sector, first, size); });
}

}  // namespace

template <class Key>
void sector_chunks_case(Result& result, Sector sector, const Goals& goals) {
  build_sector<Key>(result, sector, goals);
}

void hall_rule_case(Result& result, int particles, const Goal& rule_ms) {
  keylink::Rule::Numbers places(3 * particles - 2);
  std::iota(places.begin(), places.end(), 0);
  std::optional<keylink::Index<u64>> from_rule;
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const double ms = wall_ms([&] {
    from_rule.emplace(keylink::Rule(places.size())
                          .sum(1, keylink::Sum::equals(particles))
                          .sum(places, keylink::Sum::equals(3 * particles * (particles - 1) / 2)));
  });
  omp_set_num_threads(threads);
  result.show("rule_ms", ms, rule_ms);
  if (build_sector<u64>(result, hall(particles), {}).serialize() != from_rule->serialize())
    throw std::runtime_error("the rule gave another table than its listed keys");
}

void sorted_chunks_case(Result& result, u64 count, const Goals& goals) {
  const u64 slice_size = ((count - 1) >> kSliceBits) + 1;
  build_and_check<u64>(result, goals, count, slice_size,
                       [&](u64 first, u64 size) { return sorted_slice(first / slice_size, size); });
}

template void sector_chunks_case<u64>(Result&, Sector, const Goals&);
template void sector_chunks_case<u128>(Result&, Sector, const Goals&);

}  // namespace bench
