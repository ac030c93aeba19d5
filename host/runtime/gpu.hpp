// The CUDA runtime's errors and its current device.
#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include <keylink/placement.hpp>

struct CUctx_st;

namespace keylink::host {

void check_cuda(cudaError_t error);

/// 0 with no driver or no card. Throws if the driver is too old.
int count_gpus();

/// Throws unless `device` is the CPU or a GPU that is present. `what` names its owner.
void check_device(Device device, const char* what);

/// Where a pointer leads. It neither starts CUDA nor creates a context.
Device locate(const void* pointer);

std::string to_string(Device device);

/// Makes a GPU current for a scope. The CPU needs nothing.
class CurrentDevice {
 public:
  explicit CurrentDevice(Device device);
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

 private:
  bool restores_ = false;
  CUctx_st* previous_ = nullptr;
};

}  // namespace keylink::host
