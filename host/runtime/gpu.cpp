#include "runtime/gpu.hpp"

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  if (error == cudaErrorInsufficientDriver || error == cudaErrorUnsupportedPtxVersion) {
    fail(KEYLINK_CUDA_ERROR, "the NVIDIA driver supports CUDA ", version_text(driver_version()),
         ", but KeyLink was built with CUDA ", version_text(CUDART_VERSION),
         "; update the driver, or build KeyLink with an older toolkit");
  }
  if (error == cudaErrorNoKernelImageForDevice) {
    fail(KEYLINK_CUDA_ERROR,
         "this build of KeyLink has no code for the GPU; build it with the GPU's compute "
         "capability in CMAKE_CUDA_ARCHITECTURES");
  }
  fail(error == cudaErrorMemoryAllocation ? KEYLINK_OUT_OF_MEMORY : KEYLINK_CUDA_ERROR,
       "CUDA: ", cudaGetErrorString(error), " (", cudaGetErrorName(error), ")");
}

int count_gpus() {
  if (driver_version() == 0) return 0;
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaErrorNoDevice || error == cudaErrorStubLibrary) {
    cudaGetLastError();
    return 0;
  }
  check_cuda(error);
  return count;
}

void check_device(Device device, const char* what) {
  if (device == Device::cpu()) return;
  if (!device.is_cuda()) {
    fail(KEYLINK_INVALID_ARGUMENT, "the device of ", what, " has type ", device.type,
         ", not KEYLINK_DEVICE_CPU or KEYLINK_DEVICE_CUDA");
  }
  if (const int count = count_gpus(); device.id < 0 || device.id >= count) {
    fail(KEYLINK_CUDA_ERROR, "the device of ", what, " is ", to_string(device), ", but ",
         count == 0 ? "no GPU or no NVIDIA driver was found"
                    : "the last GPU is " + to_string(Device::cuda(count - 1)));
  }
}

Device locate(const void* pointer) {
  if (count_gpus() == 0) return Device::cpu();
  cudaPointerAttributes found{};
  check_cuda(cudaPointerGetAttributes(&found, pointer));
  const bool on_gpu = found.type == cudaMemoryTypeDevice || found.type == cudaMemoryTypeManaged;
  return on_gpu ? Device::cuda(found.device) : Device::cpu();
}

std::string to_string(Device device) {
  return device.is_cuda() ? "cuda:" + std::to_string(device.id) : "cpu";
}

CurrentDevice::CurrentDevice(Device device) {
  if (!device.is_cuda()) return;
  int current = 0;
  check_cuda(cudaGetDevice(&current));
  if (current == device.id) return;
  check_cuda(cudaSetDevice(device.id));
  previous_ = current;
}

CurrentDevice::~CurrentDevice() {
  if (previous_ >= 0) cudaSetDevice(previous_);
}

}  // namespace keylink::host
