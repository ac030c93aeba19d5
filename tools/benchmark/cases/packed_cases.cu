// Cases whose keys take fewer bits than their type has: IDs, voxels and pairs.
#include <array>

#include <keylink/device/views.hpp>

#include "cases/lookups.hpp"
#include "cases/measure.hpp"
#include "workloads/kernels.cuh"

namespace bench {
namespace {

/// A bijection on the numbers below `range`: it scrambles their bits until the result is one.
__device__ u64 permuted(u64 number, u64 range) {
  const int bits = 64 - __clzll(i64(range - 1));
  do {
    number = scramble(number, bits);
  } while (number >= range);
  return number;
}

/// The index, as of the `std::array`s that the rows stand for.
template <int Columns>
auto show_rows(Result& result, const Goals& goals, const Buffer<LongRow<Columns>>& rows) {
  using Key = std::array<i64, Columns>;
  const auto keys = keylink::device_span(reinterpret_cast<const Key*>(rows.data()), rows.size());
  return show_build(result, goals, [&] { return keylink::Index<Key>(keys); });
}

template <int Columns>
double row_rate(const keylink::Table& index, const Queries<LongRow<Columns>>& queries) {
  return find_rate("find", keylink::IndexView<LongRow<Columns>>{{index.raw_view()}}, queries);
}

}  // namespace

void id_case(Result& result, u64 count, u64 range, const Goals& goals) {
  constexpr u64 kLeast = 1'000'000'007;
  const Buffer<u64> keys(count);
  for_each(count,
           [=, out = keys.data()] __device__(u64 i) { out[i] = kLeast + permuted(i, range); });
  const auto hits = hits_among(keys);
  TableFigures rates{};
  {
    const auto built = show_index(result, goals, keys);
    rates = {built.table.nbytes(), built.warm_ms, index_rate(built.table.raw_view(), hits), {}};
  }
  show_against_floor(result, goals, rates, hits);
}

void voxel_case(Result& result, u64 count, const Goals& goals) {
  constexpr u64 kSide = 1000;
  const Buffer<LongRow<3>> voxels(count);
  for_each(count, [=, out = voxels.data()] __device__(u64 i) {
    const u64 cell = permuted(i, kSide * kSide * kSide);
    const auto axis = [&](u64 unit) { return i64(cell / unit % kSide) - i64(kSide / 2); };
    out[i] = {{axis(kSide * kSide), axis(kSide), axis(1)}};
  });
  const auto hits = hits_among(voxels);
  TableFigures rates{};
  {
    const auto built = show_rows(result, goals, voxels);
    rates = {built.table.nbytes(), built.warm_ms, row_rate(built.table, hits), {}};
  }
  show_against_floor(result, goals, rates, hits);
}

void hubbard_pairs_case(Result& result, int sites, const Goal& to_words) {
  const Buffer<u64> words = hubbard_states(sites);
  const Buffer<LongRow<2>> pairs(words.size());
  for_each(words.size(), [=, in = words.data(), out = pairs.data()] __device__(u64 i) {
    out[i] = {{i64(in[i] >> sites), i64(in[i] & ((u64{1} << sites) - 1))}};
  });
  const auto index = show_rows(result, {}, pairs).table;
  const keylink::Index<u64> of_words(span(words));
  result.show("bytes/words", double(index.nbytes()) / double(of_words.nbytes()), to_words);
  result.show("hit", row_rate(index, hits_among(pairs)));
  result.show("words_hit", index_rate(of_words.raw_view(), hits_among(words)));
}

}  // namespace bench
