#include "harness/gpu.hpp"

#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "harness/timing.hpp"

namespace bench {
namespace {

cudaMemPool_t pool() {
  cudaMemPool_t handle = nullptr;
  check(cudaDeviceGetDefaultMemPool(&handle, 0));
  return handle;
}

void set_pool(cudaMemPoolAttr attribute, u64 value) {
  check(cudaMemPoolSetAttribute(pool(), attribute, &value));
}

auto make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>(event, &cudaEventDestroy);
}

}  // namespace

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // or the next case's first launch would report it again
  throw std::runtime_error(cudaGetErrorString(error));
}

std::string gpu_name() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  return properties.name;
}

void keep_pool_warm() { set_pool(cudaMemPoolAttrReleaseThreshold, UINT64_MAX); }

void trim_pool() {
  check(cudaDeviceSynchronize());
  check(cudaMemPoolTrimTo(pool(), 0));
  // For a while after tens of gigabytes are released, the next timings come out a tenth slower.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  set_pool(cudaMemPoolAttrUsedMemHigh, 0);
}

u64 peak_pool_bytes() {
  u64 bytes = 0;
  check(cudaMemPoolGetAttribute(pool(), cudaMemPoolAttrUsedMemHigh, &bytes));
  return bytes;
}

double median_gpu_ms(const std::function<void()>& run, int runs) {
  const auto start = make_event();
  const auto stop = make_event();
  std::vector<double> times(runs);
  for (double& time : times) {
    check(cudaEventRecord(start.get()));
    run();
    check(cudaEventRecord(stop.get()));
    check(cudaEventSynchronize(stop.get()));
    float ms = 0;
    check(cudaEventElapsedTime(&ms, start.get(), stop.get()));
    time = ms;
  }
  return median(times);
}

}  // namespace bench
