#include "workloads/queries.hpp"

#include "harness/timing.hpp"
#include "workloads/kernels.cuh"

namespace bench {
namespace {

// Every bit of a query counts, so that the floor reads as much of it as a lookup does.
__device__ inline u64 digest(u32 key) { return key; }
__device__ inline u64 digest(u64 key) { return key; }
__device__ inline u64 digest(u128 key) { return u64(key) ^ u64(key >> 64); }
__device__ inline u64 digest(Row12 key) { return (u64{key.y} << 32 | key.x) ^ key.z; }
__device__ inline u64 digest(LongRow<3> key) {
  return (key.columns[0] * 0x100001 + key.columns[1]) * 0x100001 + key.columns[2];
}

struct RandomRead {
  const u32* words;
  u64 count;

  template <class Key>
  __device__ i64 find(Key key) const {
    return __ldg(words + random_below(digest(key), count));
  }
};

}  // namespace

template <class Key>
Queries<Key> shuffled_queries(u64 present, u64 first, u64 range, u64 count) {
  Queries<Key> queries(count);
  Key* keys = queries.keys.data();
  u32* expected = queries.expected.data();
  for_each(count, [=] __device__(u64 i) {
    const u64 position = first + random_below(i, range);
    keys[i] = shuffled_key<Key>(position);
    expected[i] = position < present ? u32(position) : kMiss;
  });
  return queries;
}

template <class Key>
void collect_hits(Queries<Key>& hits, const Buffer<Key>& chunk, u64 first, u64 total) {
  Key* keys = hits.keys.data();
  u32* expected = hits.expected.data();
  const Key* source = chunk.data();
  const u64 size = chunk.size();
  for_each(kQueries, [=] __device__(u64 i) {
    const u64 position = random_below(i, total);
    if (position < first || position >= first + size) return;
    keys[i] = source[position - first];
    expected[i] = u32(position);
  });
}

Queries<u64> near_misses(const Queries<u64>& hits, int bits) {
  Queries<u64> misses;
  u64* keys = misses.keys.data();
  u32* expected = misses.expected.data();
  const u64* present = hits.keys.data();
  for_each(kQueries, [=] __device__(u64 i) {
    keys[i] = present[i] ^ u64 { 1 } << random_below(kQueries + i, bits);
    expected[i] = kMiss;
  });
  return misses;
}

Queries<u64> positions_among(const Buffer<u64>& keys) {
  Queries<u64> queries;
  u64* positions = queries.keys.data();
  u32* expected = queries.expected.data();
  const u64* source = keys.data();
  const u64 total = keys.size();
  for_each(kQueries, [=] __device__(u64 i) {
    positions[i] = random_below(i, total);
    expected[i] = fold_to_32(source[positions[i]]);
  });
  return queries;
}

template <class Key>
void expect_values(Queries<Key>& hits, const Buffer<Key>& values) {
  u32* expected = hits.expected.data();
  const Key* source = values.data();
  for_each(kQueries, [=] __device__(u64 i) { expected[i] = fold_to_32(source[expected[i]]); });
}

void require_equal(const char* what, const Buffer<u32>& results, const Buffer<u32>& expected) {
  const u32* got = results.data();
  const u32* wanted = expected.data();
  require_all(what, expected.size(), [=] __device__(u64 i) { return got[i] == wanted[i]; });
}

double checked_rate(const char* what, const Buffer<u32>& expected,
                    const std::function<void(u32*)>& launch) {
  const Buffer<u32> results(expected.size());
  results.poison();
  const double ms = median_gpu_ms([&] { launch(results.data()); }, kRuns);
  require_equal(what, results, expected);
  return double(expected.size()) / ms / 1e6;
}

template <class Key>
double floor_rate(u64 bytes, const Queries<Key>& queries) {
  const u64 count = bytes / sizeof(u32);
  const Buffer<u32> buffer(count);
  const Buffer<u32> answers(kQueries);
  u32* words = buffer.data();
  u32* expected = answers.data();
  const Key* keys = queries.keys.data();
  for_each(count, [=] __device__(u64 i) { words[i] = u32(scramble(i)); });
  for_each(kQueries, [=] __device__(u64 i) {
    expected[i] = u32(scramble(random_below(digest(keys[i]), count)));
  });
  return checked_rate("the floor", answers, [&](u32* results) {
    find_each<<<kQueries / kThreads, kThreads>>>(RandomRead{words, count}, keys, results);
    check(cudaGetLastError());
  });
}

template Queries<u32> shuffled_queries(u64, u64, u64, u64);
template Queries<u64> shuffled_queries(u64, u64, u64, u64);
template Queries<u128> shuffled_queries(u64, u64, u64, u64);
template Queries<Row12> shuffled_queries(u64, u64, u64, u64);
template void collect_hits(Queries<u32>&, const Buffer<u32>&, u64, u64);
template void collect_hits(Queries<u64>&, const Buffer<u64>&, u64, u64);
template void collect_hits(Queries<u128>&, const Buffer<u128>&, u64, u64);
template void collect_hits(Queries<LongRow<2>>&, const Buffer<LongRow<2>>&, u64, u64);
template void collect_hits(Queries<LongRow<3>>&, const Buffer<LongRow<3>>&, u64, u64);
template void expect_values(Queries<u32>&, const Buffer<u32>&);
template void expect_values(Queries<u64>&, const Buffer<u64>&);
template double floor_rate(u64, const Queries<u32>&);
template double floor_rate(u64, const Queries<u64>&);
template double floor_rate(u64, const Queries<u128>&);
template double floor_rate(u64, const Queries<Row12>&);
template double floor_rate(u64, const Queries<LongRow<3>>&);

}  // namespace bench
