#include "runtime/gpu.hpp"

#include <cuda.h>
#include <dlfcn.h>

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

/// A function of the driver, or null if the process has not loaded the driver. The runtime's own
/// versions of these functions would create a context on the current GPU, which is 0 by default.
template <class Function>
Function* driver_function(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  void* function = dlsym(driver, name);
  dlclose(driver);
  return reinterpret_cast<Function*>(function);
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
  if (error == cudaErrorInitializationError) {
    fail(KEYLINK_CUDA_ERROR,
         "CUDA cannot start in this process. A child cannot use a GPU if its parent used CUDA "
         "before the fork: start the child with spawn or exec, or give it a table on the CPU");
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
  auto* get_attributes =
      driver_function<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  int ordinal = 0;
  void* results[] = {&type, &ordinal};
  // A process in which the driver is absent, or has not started, has no GPU memory.
  const bool known = get_attributes != nullptr &&
                     get_attributes(2, attributes, results,
                                    reinterpret_cast<CUdeviceptr>(pointer)) == CUDA_SUCCESS;
  return known && type == CU_MEMORYTYPE_DEVICE ? Device::cuda(ordinal) : Device::cpu();
}

std::string to_string(Device device) {
  return device.is_cuda() ? "cuda:" + std::to_string(device.id) : "cpu";
}

CurrentDevice::CurrentDevice(Device device) {
  if (!device.is_cuda()) return;
  int current = 0;
  check_cuda(cudaGetDevice(&current));
  static auto* const get_context = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  get_context(&previous_);
  if (previous_ != nullptr && current == device.id) return;
  check_cuda(cudaSetDevice(device.id));
  // A thread with no context counts as being on GPU 0, so that one may stay current.
  restores_ = previous_ != nullptr || device.id != 0;
}

CurrentDevice::~CurrentDevice() {
  if (!restores_) return;
  static auto* const set_context = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  set_context(previous_);
}

}  // namespace keylink::host
