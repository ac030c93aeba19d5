// Cases whose keys are in no order, and so get the hashed layout.
#include <algorithm>

#include "baselines/searches.hpp"
#include "cases/lookups.hpp"
#include "cases/measure.hpp"
#include "key_sets/key_sets.hpp"

namespace bench {
namespace {

/// Keys are generated again to be checked, in chunks that fit beside the largest table.
constexpr u64 kCheckedAtOnce = u64{1} << 28;

template <class Key>
void require_every_key(const keylink::Index<Key>& index, u64 count) {
  for (u64 first = 0; first < count; first += kCheckedAtOnce) {
    const auto chunk = shuffled_keys<Key>(std::min(kCheckedAtOnce, count - first), first);
    require_positions(index.raw_view(), chunk, first);
  }
}

void fill_shuffled(u64* keys, u64 count) {
  constexpr u64 kKeysAtOnce = u64{1} << 22;  // whole huge pages
#pragma omp parallel for schedule(dynamic, kKeysAtOnce)
  for (u64 i = 0; i < count; ++i) keys[i] = shuffled_key<u64>(i);
}

keylink::Options assuming_present() {
  keylink::Options options;
  options.device = keylink::Device::cuda();
  options.assume_present = true;
  return options;
}

}  // namespace

template <class Key>
void shuffled_case(Result& result, u64 count, const Goals& goals) {
  const auto hits = shuffled_hits<Key>(count);
  double linked = 0;
  TableFigures rates{};
  {
    const auto built = show_index(result, goals, shuffled_keys<Key>(count));
    const keylink_view& view = built.table.raw_view();
    rates = {built.table.nbytes(), built.warm_ms, index_rate(view, hits),
             index_rate(view, shuffled_misses<Key>(count))};
    linked = jit_rate(view, hits);
  }
  show_against_floor(result, goals, rates, hits);
  show_against_cuco<Key>(result, goals, rates, count);
  result.show("jit/header", linked / rates.hits, goals.jit_to_header);

  const auto sorted = sorted_keys<Key>(count);
  const SearchFigures searches = search_rates(sorted, hits_among(sorted));
  result.show("search", searches.binary);
  result.show("prefix", searches.prefix);
}

template <class Key>
void map_case(Result& result, u64 count, const Goals& goals) {
  const auto keys = shuffled_keys<Key>(count);
  const auto values = shuffled_keys<Key>(count, 2 * count);
  auto hits = shuffled_hits<Key>(count);
  expect_values(hits, values);
  TableFigures rates{};
  {
    const auto built = show_build(
        result, goals, [&] { return keylink::FrozenMap<Key, Key>(span(keys), span(values)); });
    const keylink_view& view = built.table.raw_view();
    rates = {built.table.nbytes(), built.warm_ms, map_rate(view, hits),
             map_rate(view, shuffled_misses<Key>(count))};
  }
  show_against_floor(result, goals, rates, hits);
  show_against_cuco<Key>(result, goals, rates, count);
}

template <class Key>
void wide_case(Result& result, u64 count, const Goals& goals) {
  TableFigures rates{};
  {
    const auto built = show_index(result, goals, shuffled_keys<Key>(count));
    const keylink_view& view = built.table.raw_view();
    rates = {built.table.nbytes(), built.warm_ms, index_rate(view, shuffled_hits<Key>(count)),
             index_rate(view, shuffled_misses<Key>(count))};
  }
  show_against_floor(result, goals, rates, shuffled_hits<Key>(count));
}

void assume_present_case(Result& result, u64 count, const Goals& goals) {
  const auto hits = shuffled_hits<u64>(count);
  TableFigures rates{};
  {
    const auto built = show_index(result, goals, shuffled_keys<u64>(count), assuming_present());
    require_every_key(built.table, count);
    rates = {built.table.nbytes(), built.warm_ms, index_rate(built.table.raw_view(), hits), {}};
  }
  show_against_floor(result, goals, rates, hits);
}

void assume_present_from_host_case(Result& result, u64 count, const Goals& goals) {
  TableFigures rates{};
  {
    // An array this large is aligned to huge pages and asks for them, so each thread faults in few.
    const keylink::Array<u64> keys(count, keylink::Device::cpu());
    result.show("generate_ms", wall_ms([&] { fill_shuffled(keys.data(), count); }));

    std::optional<keylink::Index<u64>> index;
    const double ms = wall_ms([&] { index.emplace(keys, assuming_present()); });
    show_table(result, *index, goals);
    result.show("build_ms", ms);
    show_peak(result);
    require_every_key(*index, count);
    rates = {index->nbytes(), ms, index_rate(index->raw_view(), shuffled_hits<u64>(count)), {}};
  }
  show_against_floor(result, goals, rates, shuffled_hits<u64>(count));
}

template <class Key>
void many_keys_case(Result& result, u64 count) {
  const keylink::Index<Key> index(span(shuffled_keys<Key>(count)));
  show_table(result, index, {});
  show_peak(result);
  require_every_key(index, count);
  result.show("found", double(count));
  result.show("miss", index_rate(index.raw_view(), shuffled_misses<Key>(count)));
}

void many_queries_case(Result& result, u64 count) {
  constexpr u64 kKeys = 1'000'000;
  const keylink::Index<u32> index(span(shuffled_keys<u32>(kKeys)));
  const auto queries = shuffled_queries<u32>(kKeys, 0, 2 * kKeys, count);
  const double rate = checked_rate("bulk find", queries.expected, [&](u32* results) {
    auto* positions = reinterpret_cast<std::int32_t*>(results);
    index.find(span(queries.keys), keylink::device_span(positions, count));
  });
  result.show("queries", double(count));
  result.show("rate", rate);
}

template void shuffled_case<u32>(Result&, u64, const Goals&);
template void shuffled_case<u64>(Result&, u64, const Goals&);
template void map_case<u32>(Result&, u64, const Goals&);
template void map_case<u64>(Result&, u64, const Goals&);
template void wide_case<u128>(Result&, u64, const Goals&);
template void wide_case<Row12>(Result&, u64, const Goals&);
template void many_keys_case<u32>(Result&, u64);
template void many_keys_case<u64>(Result&, u64);

}  // namespace bench
