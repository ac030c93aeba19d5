// Cases whose keys ascend, and are on the GPU all at once.
#include "baselines/searches.hpp"
#include "cases/lookups.hpp"
#include "cases/measure.hpp"
#include "key_sets/key_sets.hpp"

namespace bench {
namespace {

template <class Key>
void show_against_searches(Result& result, const Goals& goals, double rate, const Buffer<Key>& keys,
                           const Queries<Key>& hits) {
  const SearchFigures searches = search_rates(keys, hits);
  result.record("search", searches.binary);
  result.record("prefix", searches.prefix);
  result.show("hit/search", rate / searches.binary, goals.hit_to_search);
  result.show("hit/prefix", rate / searches.prefix, goals.hit_to_prefix);
}

double product_ms_in(keylink::Layout layout, const Buffer<u64>& keys, RingProduct& product) {
  keylink::Options options;
  options.layout = layout;
  const keylink::Index<u64> index(span(keys), options);
  return index_product_ms(index.raw_view(), keys.data(), product);
}

}  // namespace

template <class Key>
void sorted_case(Result& result, u64 count, const Goals& goals) {
  const auto keys = sorted_keys<Key>(count);
  const auto hits = hits_among(keys);
  TableFigures rates{};
  {
    const auto built = show_index(result, goals, keys);
    const keylink_view& view = built.table.raw_view();
    rates = {built.table.nbytes(), built.warm_ms, index_rate(view, hits),
             index_rate(view, shuffled_misses<Key>(count))};
  }
  show_against_floor(result, goals, rates, hits);
  show_against_searches(result, goals, rates.hits, keys, hits);
  show_against_cuco<Key>(result, goals, rates, count);
}

void basis_case(Result& result, const Basis& basis) {
  const Goals& goals = basis.goals;
  const Buffer<u64> keys = basis.generate();
  const auto built = show_index(result, goals, keys);
  const keylink_view& view = built.table.raw_view();
  require_positions(view, keys, 0);
  require_keys(view, keys, 0);

  const auto hits = hits_among(keys);
  const int bits = 64 - __builtin_clzll(keys.read(keys.size() - 1));
  const double rate = index_rate(view, hits);
  result.show("hit", rate);
  result.show("miss", index_rate(view, near_misses(hits, bits)));
  result.show("key_at", key_at_rate(view, positions_among(keys)));
  result.record("floor", floor_rate(built.table.nbytes(), hits));
  show_against_searches(result, goals, rate, keys, hits);
  result.show("jit/header", jit_rate(view, hits) / rate, goals.jit_to_header);
}

void small_basis_case(Result& result, Sector sector, const Goals& goals) {
  const auto keys = sector_keys<u64>(sector, 0, sector.count_table().back());
  require_positions(show_index(result, goals, keys).table.raw_view(), keys, 0);
}

void product_case(Result& result, const Goal& to_prefix, const Goal& to_cuco) {
  const Sector sector = spin(RingProduct::kSites);
  const auto keys = sector_keys<u64>(sector, 0, sector.count_table().back());
  RingProduct product(keys.size());
  const SearchFigures searches = search_product_ms(keys, product);
  result.show("search_ms", searches.binary);
  result.show("prefix_ms", searches.prefix);

  const keylink::Index<u64> index(span(keys));
  result.layout = to_string(index.layout());
  const double ms = index_product_ms(index.raw_view(), nullptr, product);
  result.show("trie_ms", ms);
  result.show("trie/prefix", searches.prefix / ms, to_prefix);
  result.show("trie_with_keys_ms", index_product_ms(index.raw_view(), keys.data(), product));
  result.show("sorted_ms", product_ms_in(keylink::Layout::sorted, keys, product));
  result.show("hashed_ms", product_ms_in(keylink::Layout::hashed, keys, product));
  if constexpr (kHaveCuco) {
    const double cuco = cuco_product_ms(keys, product);
    result.show("cuco_ms", cuco);
    result.show("trie/cuco", cuco / ms, to_cuco);
  }
}

template void sorted_case<u32>(Result&, u64, const Goals&);
template void sorted_case<u64>(Result&, u64, const Goals&);

}  // namespace bench
