// Grouping keys by their owners, as a rank does before an exchange.
#include <algorithm>
#include <vector>

#include "cases/measure.hpp"
#include "key_sets/key_sets.hpp"
#include "workloads/kernels.cuh"

namespace bench {

void partition_case(Result& result, u64 count, u32 parts, const Goal& rate,
                    const Goal& largest_to_mean) {
  const auto keys = shuffled_keys<u64>(count);
  const Buffer<u64> grouped(count);
  const Buffer<i64> places(count);
  const Buffer<u32> owners(count);
  std::vector<i64> counts(parts);
  grouped.poison();
  places.poison();
  owners.poison();
  const double owners_ms =
      median_gpu_ms([&] { keylink::partition(span(keys), parts, span(owners)); }, kRuns);
  const double ms = median_gpu_ms(
      [&] { keylink::group_by_owner(span(keys), span(grouped), span(places), counts); }, kRuns);
  require_all("the grouped keys", count,
              [=, given = keys.data(), moved = grouped.data(), place = places.data(),
               owner = owners.data()] __device__(u64 i) {
                return moved[place[i]] == given[i] &&
                       owner[i] == keylink::owner_of(given[i], parts) &&
                       (i == 0 || keylink::owner_of(moved[i - 1], parts) <=
                                      keylink::owner_of(moved[i], parts));
              });
  const auto largest = double(*std::max_element(counts.begin(), counts.end()));
  result.show("owners", double(count) / owners_ms / 1e6);
  result.show("grouping", double(count) / ms / 1e6, rate);
  result.show("largest/mean", largest * parts / double(count), largest_to_mean);
  result.record("largest_excess", largest - double(count) / parts);
}

}  // namespace bench
