#include "cases/measure.hpp"
#include "workloads/join.hpp"
#include "workloads/kernels.cuh"

namespace bench {
namespace {

/// A bijection on the numbers below `range`: it permutes whole bits until the result is in range.
__device__ u64 permuted(u64 number, u64 range) {
  const int bits = 64 - __clzll(i64(range));
  do {
    number = scramble(number + 1, bits);
  } while (number >= range);
  return number;
}

Join make_join(u64 count, u64 distinct) {
  Join join{Buffer<u32>(count), Buffer<u32>(count), Buffer<u32>(distinct)};
  u32* keys = join.keys.data();
  u32* values = join.values.data();
  u32* queries = join.queries.data();
  for_each(count, [=] __device__(u64 i) {
    keys[i] = shuffled_key<u32>(i % distinct);
    values[i] = u32(i);
    if (i < distinct) queries[i] = shuffled_key<u32>(permuted(i, distinct));
  });
  return join;
}

void require_matches(const u32* positions, const u32* values, u64 count, u64 distinct) {
  const u64 repeats = count / distinct;
  require_all("retrieve", count, [=] __device__(u64 i) {
    const u64 query = i / repeats;
    return positions[i] == query && values[i] == permuted(query, distinct) + i % repeats * distinct;
  });
}

JoinTimes show_multimap(Result& result, const Join& join) {
  const u64 count = join.keys.size();
  const auto built =
      time_builds([&] { return keylink::MultiMap<u32, u32>(span(join.keys), span(join.values)); });
  const Buffer<u32> positions(count);
  const Buffer<u32> values(count);
  positions.poison();
  values.poison();
  const auto retrieve = [&] {
    const auto counted = u64(built.table.count_matches(span(join.queries)));
    if (counted != count) throw WrongResult("count_matches", 1, 1);
    auto* out = reinterpret_cast<std::int32_t*>(positions.data());
    built.table.retrieve(span(join.queries), keylink::device_span(out, count), span(values));
  };
  const double retrieve_ms = median_gpu_ms(retrieve, kRuns);
  require_matches(positions.data(), values.data(), count, join.queries.size());
  result.show("B/pair", double(built.table.nbytes()) / double(count));
  result.show("first_ms", built.first_ms);
  result.show("build_ms", built.warm_ms);
  result.show("retrieve_ms", retrieve_ms);
  return {built.warm_ms, retrieve_ms};
}

}  // namespace

void multimap_case(Result& result, u64 count, u64 repeats, const Goal& build_to_cuco,
                   const Goal& retrieve_to_cuco) {
  const Join join = make_join(count, count / repeats);
  const JoinTimes own = show_multimap(result, join);
  if constexpr (kHaveCuco) {
    if (repeats > kMaxLinearRepeats) result.layout = "(cuco without linear probing)";
    const JoinTimes cuco = cuco_join_times(join);
    result.record("cuco_build_ms", cuco.build_ms);
    result.record("cuco_retrieve_ms", cuco.retrieve_ms);
    result.show("build/cuco", cuco.build_ms / own.build_ms, build_to_cuco);
    result.show("retrieve/cuco", cuco.retrieve_ms / own.retrieve_ms, retrieve_to_cuco);
  }
}

}  // namespace bench
