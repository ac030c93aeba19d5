// The builds and bulk calls of every kind of table, which run the library's own loops and kernels.
#include <cmath>

#include "cases/cases.hpp"
#include "cases/either_device.hpp"

namespace bench {
namespace {

/// Times the build of an index, and a lookup of as many random hits as it has keys.
void show_index(Result& result, keylink::Device device, const std::vector<u64>& keys) {
  const u64 count = keys.size();
  const auto on_device = copy_to(device, keys);
  const auto built = time_builds([&] { return keylink::Index<u64>(on_device); });
  const std::string layout = to_string(built.table.layout());
  result.show(layout + "_build_ms", built.warm_ms);

  const auto position = [&](u64 i) { return random_below(i, count); };
  const auto queries = copy_to(device, generate(count, [&](u64 i) { return keys[position(i)]; }));
  keylink::Array<i64> positions(count, device);
  result.show(layout + "_find_ms",
              median_ms(device, [&] { built.table.find(queries, positions); }));
  require_results("bulk find", positions, position);
}

void show_hash_map(Result& result, keylink::Device device, const std::vector<u64>& keys) {
  const auto on_device = copy_to(device, keys);
  keylink::HashMap<u64, u64> map(i64(keys.size()), options_on(device));
  const auto insert = [&] {
    map.clear();
    map.insert(on_device, on_device);
  };
  result.show("insert_ms", median_ms(device, insert));
  keylink::Array<u64> values(keys.size(), device);
  result.show("get_ms", median_ms(device, [&] { map.get(on_device, 0, values); }));
  require_results("bulk get", values, [&](u64 i) { return keys[i]; });

  const auto grown = time_builds([&] {
    keylink::HashMap<u64, u64> empty(0, options_on(device));
    empty.insert(on_device, on_device);
    keylink::check(keylink_synchronize(device, nullptr));
    return empty;
  });
  result.show("growing_insert_ms", grown.warm_ms);
  keylink::Array<u64> after_growth(keys.size(), device);
  grown.table.get(on_device, 0, after_growth);
  require_results("a growing insert", after_growth, [&](u64 i) { return keys[i]; });
}

void show_multimap(Result& result, keylink::Device device, u64 count) {
  constexpr u64 kRepeats = 8;
  const u64 distinct = count / kRepeats;
  const u64 pairs = distinct * kRepeats;
  const auto keys =
      copy_to(device, generate(pairs, [&](u64 i) { return shuffled_key<u64>(i % distinct); }));
  const auto values = copy_to(device, generate(pairs, [](u64 i) { return i; }));
  const auto built = time_builds([&] { return keylink::MultiMap<u64, u64>(keys, values); });
  result.show("multimap_build_ms", built.warm_ms);

  const keylink::Span<u64> queries(keys.data(), distinct, device);
  keylink::Array<i64> positions(pairs, device);
  keylink::Array<u64> matches(pairs, device);
  const auto retrieve = [&] { built.table.retrieve(queries, positions, matches); };
  result.show("retrieve_ms", median_ms(device, retrieve));
  require_results("retrieve", positions, [](u64 i) { return i / kRepeats; });
  require_results("retrieve", matches,
                  [&](u64 i) { return i / kRepeats + i % kRepeats * distinct; });
}

void show_counter(Result& result, keylink::Device device, const std::vector<u64>& keys) {
  constexpr int kPrecision = 14;
  constexpr double kMaxError = 0.033;  // four standard errors at that precision
  const auto on_device = copy_to(device, keys);
  keylink::DistinctCounter<u64> counter(kPrecision, options_on(device));
  const auto add = [&] {
    counter.clear();
    counter.add(on_device);
  };
  result.show("counter_ms", median_ms(device, add));
  const double error = std::abs(counter.estimate() / double(keys.size()) - 1);
  if (!(error < kMaxError)) throw WrongResult("estimate", 1, 1);
}

}  // namespace

void bulk_case(Result& result, keylink::Device device, Sector sector) {
  const std::vector<u64> ways = sector.count_table();
  const u64 count = ways.back();
  result.record("keys", double(count));
  const auto shuffled = generate(count, shuffled_key<u64>);
  // One random key from each of `count` equal ranges: uniform and ascending, with no sort.
  const u64 range = ~u64{0} / count;
  const auto ascending = generate(count, [&](u64 i) { return i * range + random_below(i, range); });

  show_index(result, device, shuffled);
  show_index(result, device, ascending);
  show_index(result, device,
             generate(count, [&](u64 i) { return sector.word<u64>(ways.data(), i); }));
  show_hash_map(result, device, shuffled);
  show_multimap(result, device, count);
  show_counter(result, device, shuffled);
}

}  // namespace bench
