// A `HashMap` that grows, under the orders of keys and the sizes of batch that are hardest for it.
#include <algorithm>
#include <random>

#include "cases/cases.hpp"
#include "cases/either_device.hpp"

namespace bench {
namespace {

using Map = keylink::HashMap<u64, u64>;

/// Every map here gives a key this value, so that the order of the keys changes no result.
u64 value_of(u64 key) { return ~key; }

std::vector<u64> values_of(const std::vector<u64>& keys) {
  return generate(keys.size(), [&](u64 i) { return value_of(keys[i]); });
}

void require_contents(const char* what, const Map& map, const std::vector<u64>& keys,
                      u64 distinct) {
  if (u64(map.size()) != distinct) throw WrongResult(what + std::string("'s size"), 1, 1);
  keylink::Array<u64> values(keys.size(), map.device());
  map.get(keys, 0, values);
  require_results(what, values, [&](u64 i) { return value_of(keys[i]); });
}

/// Times `fill(map)` on a new, empty map, and checks that the map then holds the keys.
template <class Fill>
double fill_ms(const char* what, keylink::Device device, const std::vector<u64>& keys, u64 distinct,
               const Fill& fill) {
  const auto built = time_builds([&] {
    Map map(0, options_on(device));
    fill(map);
    keylink::check(keylink_synchronize(device, nullptr));
    return map;
  });
  require_contents(what, built.table, keys, distinct);
  return built.warm_ms;
}

double insert_ms(keylink::Device device, const std::vector<u64>& keys, u64 distinct) {
  const auto batch = copy_to(device, keys);
  const auto values = copy_to(device, values_of(keys));
  return fill_ms("insert", device, keys, distinct, [&](Map& map) { map.insert(batch, values); });
}

/// A CPU map of the shuffled keys at positions [first, last), which small batches move along.
class Window {
 public:
  static constexpr u64 kBatch = 1000;

  Window(u64 count, u64 capacity) : map_(i64(capacity)), last_(count) {
    const auto keys = keys_at(0, count);
    map_.insert(keys, values_of(keys));
  }

  void limit_growth(u64 capacity) { map_.set_growth(2, i64(capacity)); }

  /// The mean time of a round that inserts `kBatch` new keys, and with `erases`, first erases as
  /// many old ones. A table that needs far over a millisecond a round would take
  /// hours, so the rounds end once they have taken `rounds` milliseconds in all.
  double mean_round_ms(u64 rounds, bool erases) {
    double total_ms = 0;
    u64 done = 0;
    for (; done < rounds && total_ms < double(rounds); ++done) {
      const auto old_keys = keys_at(first_, erases ? kBatch : 0);
      const auto new_keys = keys_at(last_, kBatch);
      std::vector<u64> values(kBatch);
      std::transform(new_keys.begin(), new_keys.end(), values.begin(), value_of);
      total_ms += wall_ms([&] {
        if (erases) map_.erase(old_keys);
        map_.insert(new_keys, values);
      });
      first_ += old_keys.size();
      last_ += kBatch;
    }
    require_contents("small batches", map_, keys_at(first_, last_ - first_), last_ - first_);
    return total_ms / double(done);
  }

 private:
  static std::vector<u64> keys_at(u64 first, u64 count) {
    std::vector<u64> keys(count);
    for (u64 i = 0; i < count; ++i) keys[i] = shuffled_key<u64>(first + i);
    return keys;
  }

  Map map_;
  u64 first_ = 0;
  u64 last_;
};

}  // namespace

// All tables share a hash function, so the keys that come first in one table's slots all belong in
// the first slots of any other. `merge` meets the keys in that order too.
void slot_order_case(Result& result, keylink::Device device, u64 count, const Goal& to_random) {
  auto keys = generate(count, shuffled_key<u64>);
  const double random_ms = insert_ms(device, keys, count);
  result.show("random_ms", random_ms);

  Map source(0, options_on(device));
  source.insert(keys, values_of(keys));
  source.keys(keys);
  const double slot_order_ms = insert_ms(device, keys, count);
  result.show("slot_order_ms", slot_order_ms);
  result.show("slot_order/random", random_ms / slot_order_ms, to_random);

  const double merge_ms =
      fill_ms("merge", device, keys, count, [&](Map& map) { map.merge(source); });
  result.show("merge_ms", merge_ms);
  result.show("merge/random", random_ms / merge_ms, to_random);
}

// The first half of the batch suggests that the table need not grow, and the second half is new.
void repeats_first_case(Result& result, keylink::Device device, u64 count,
                        const Goal& to_shuffled) {
  constexpr u64 kRepeatedKeys = 1000;
  const u64 distinct = kRepeatedKeys + count;
  auto keys = generate(2 * count, [&](u64 i) {
    return shuffled_key<u64>(i < count ? i % kRepeatedKeys : kRepeatedKeys + i - count);
  });
  const double repeats_first_ms = insert_ms(device, keys, distinct);
  result.show("repeats_first_ms", repeats_first_ms);

  std::shuffle(keys.begin(), keys.end(), std::mt19937_64());
  const double shuffled_ms = insert_ms(device, keys, distinct);
  result.show("shuffled_ms", shuffled_ms);
  result.show("repeats_first/shuffled", shuffled_ms / repeats_first_ms, to_shuffled);
}

// Each figure starts from a table that is ten batches short of its capacity. The rounds bring in
// half as many keys again, so that the mean includes the table's growth or its rehashes.
void small_batches_case(Result& result, u64 count, const Goal& batch_ms) {
  const u64 capacity = count + 10 * Window::kBatch;
  const u64 rounds = count / 2 / Window::kBatch;
  result.show("growing_ms", Window(count, capacity).mean_round_ms(rounds, false), batch_ms);
  result.show("with_erases_ms", Window(count, capacity).mean_round_ms(rounds, true), batch_ms);

  Window limited(count, capacity);
  limited.limit_growth(capacity);
  result.show("at_growth_limit_ms", limited.mean_round_ms(rounds, false), batch_ms);
}

}  // namespace bench
