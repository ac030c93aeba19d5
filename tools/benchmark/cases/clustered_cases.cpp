// Products on physics bases, whole and thinned, and hits on skewed IDs.
#include <algorithm>
#include <limits>

#include <keylink/jit.hpp>

#include "baselines/hand_written.hpp"
#include "cases/lookups.hpp"
#include "cases/measure.hpp"

namespace bench {
namespace {

constexpr int kPrefixBits[] = {20, 24, 28};

Finder generic(const keylink::Table& index) {
  return {"KeyLink",
          keylink::jit::source() + "using Table = keylink::IndexView<unsigned long long>;",
          index.raw_view()};
}

Finder specialized(const keylink::Table& index) {
  return {"KeyLink, specialised", keylink::jit::source_for(index, "Table"), index.raw_view()};
}

/// Shows random hits beside those of the best prefix search.
double show_hits(Result& result, const Goals& goals, const keylink::Table& index,
                 const Buffer<u64>& keys, const Queries<u64>& hits) {
  const double rate = index_rate(index.raw_view(), hits);
  double prefix = 0;
  for (const int bits : kPrefixBits)
    prefix = std::max(prefix, hit_rate(prefix_search(keys, bits).finder, hits));
  result.show("hit", rate);
  result.record("prefix", prefix);
  result.show("hit/prefix", rate / prefix, goals.hit_to_prefix);
  return rate;
}

}  // namespace

void model_case(Result& result, const Model& model) {
  const Buffer<u64> keys = model.basis.generate();
  const auto index = show_index(result, model.basis.goals, keys).table;
  keylink::Options options;
  options.tune = keylink::Tune::products;
  const keylink::Index<u64> tuned(span(keys), options);
  {
    const auto hits = hits_among(keys);
    show_hits(result, model.basis.goals, index, keys, hits);
    result.show("specialized_hit", hit_rate(specialized(index), hits));
    result.show("tuned_hit", index_rate(tuned.raw_view(), hits));
  }

  Product product(keys, model.hamiltonian, model.most_rows);
  double prefix_ms = std::numeric_limits<double>::infinity();
  for (const int bits : kPrefixBits)
    prefix_ms = std::min(prefix_ms, product.milliseconds(prefix_search(keys, bits).finder));
  const double default_ms = product.milliseconds(generic(index));
  const double best_ms = product.milliseconds(specialized(tuned));
  result.show("prefix_ms", prefix_ms);
  result.show("default_ms", default_ms);
  result.show("default/prefix", prefix_ms / default_ms, at_least({}, 1 / 1.5));
  result.show("specialized_ms", product.milliseconds(specialized(index)));
  result.show("tuned_bytes", double(tuned.nbytes()));
  result.show("tuned_ms", product.milliseconds(generic(tuned)));
  result.show("both_ms", best_ms);
  result.show("both/prefix", prefix_ms / best_ms, model.to_prefix);
  result.show("both_key_at_ms", product.milliseconds(specialized(tuned), true));
  if (model.lin_bits == 0) return;
  const double lin_ms = product.milliseconds(lin_tables(keys, model.lin_bits).finder);
  result.show("lin_ms", lin_ms);
  result.show("both/lin", lin_ms / best_ms, model.to_lin);
}

void skewed_case(Result& result, Skew skew, const Goals& goals) {
  const Buffer<u64> keys = skewed_ids(skew, 50'000'000);
  const auto index = show_index(result, goals, keys).table;
  const auto hits = hits_among(keys);
  const double rate = show_hits(result, goals, index, keys, hits);
  result.show("hit/floor", rate / floor_rate(index.nbytes(), hits), goals.hit_to_floor);
}

}  // namespace bench
