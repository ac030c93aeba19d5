#include "workloads/ring_product.hpp"

#include "workloads/kernels.cuh"

namespace bench {
namespace {

constexpr int kProductRuns = 3;

void fill_input(u64 count, double* x) {
  for_each(count, [=] __device__(u64 i) { x[i] = double(random_below(i, u64{1} << 30)); });
}

}  // namespace

RingProduct::RingProduct(u64 states) : x_(states), y_(states), reference_(states) {
  fill_input(states, x_.data());
}

double RingProduct::checked_ms(const char* what,
                               const std::function<void(u64, const double*, double*)>& multiply) {
  y_.poison();
  const double ms = median_gpu_ms([&] { multiply(x_.size(), x_.data(), y_.data()); }, kProductRuns);
  if (has_reference_) {
    const double* y = y_.data();
    const double* reference = reference_.data();
    require_all(what, y_.size(), [=] __device__(u64 i) { return y[i] == reference[i]; });
  } else {
    std::swap(y_, reference_);
    has_reference_ = true;
  }
  return ms;
}

}  // namespace bench
