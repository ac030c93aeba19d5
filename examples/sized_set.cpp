// Sizes a HashSet from an estimate of the distinct keys, so that filling it never makes it grow.
#include <cstdint>
#include <cstdio>
#include <vector>

#include <keylink/keylink.hpp>

int main() try {
  constexpr std::int64_t kDistinct = 123'457;
  std::vector<std::int64_t> keys(2'000'000);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = 1000 * (std::int64_t(i) % kDistinct);

  keylink::Options options;
  options.device = keylink::gpu_count() > 0 ? keylink::Device::cuda() : keylink::Device::cpu();
  keylink::DistinctCounter<> counter(14, options);
  counter.add(keys);
  const double estimate = counter.estimate();

  // At precision 14 the standard error is 0.8%, so this margin is six times that.
  keylink::HashSet<std::int64_t> set(std::int64_t(1.05 * estimate), options);
  set.set_growth(0);
  set.insert(keys);

  const std::int64_t size = set.size();
  std::printf("estimated %.0f distinct keys among %zu; the set holds %lld in %zu bytes\n", estimate,
              keys.size(), static_cast<long long>(size), set.nbytes());
  return size == kDistinct && size <= set.capacity() && !set.was_full() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sized_set: %s\n", error.what());
  return 1;
}
