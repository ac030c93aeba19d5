// Steps for the cases that make only bulk calls, and so run on the CPU as on a GPU. Their inputs
// are made on the host, and their results are checked there.
#pragma once

#include <vector>

#include <keylink/keylink.hpp>

#include "harness/timing.hpp"
#include "harness/wrong_result.hpp"
#include "key_sets/keys.hpp"

namespace bench {

inline keylink::Options options_on(keylink::Device device) {
  keylink::Options options;
  options.device = device;
  return options;
}

/// `item(i)` for each i below `count`.
template <class Item>
auto generate(u64 count, const Item& item) {
  std::vector<decltype(item(u64{}))> items(count);
#pragma omp parallel for
  for (u64 i = 0; i < count; ++i) items[i] = item(i);
  return items;
}

template <class T>
keylink::Array<T> copy_to(keylink::Device device, const std::vector<T>& items) {
  keylink::Array<T> array(items.size(), device);
  keylink::copy(items, array);
  return array;
}

/// Throws `WrongResult` unless result i is `expected(i)` for every i.
template <class T, class Expected>
void require_results(const char* what, const keylink::Array<T>& results, const Expected& expected) {
  std::vector<T> got(results.size());
  keylink::copy(results, got);
  u64 wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (u64 i = 0; i < got.size(); ++i) wrong += got[i] == T(expected(i)) ? 0 : 1;
  if (wrong != 0) throw WrongResult(what, wrong, got.size());
}

/// The median time of `run`, with the GPU work that it queues, after one run to warm up.
template <class Run>
double median_ms(keylink::Device device, const Run& run) {
  std::vector<double> times(1 + kRuns);
  for (double& time : times) {
    time = wall_ms([&] {
      run();
      keylink::check(keylink_synchronize(device, nullptr));
    });
  }
  return median({times.begin() + 1, times.end()});
}

}  // namespace bench
