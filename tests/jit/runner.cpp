#include "runner.hpp"

#include <dlfcn.h>

#include <array>
#include <future>
#include <stdexcept>

#include "sources.hpp"

namespace {

namespace jit = keylink::jit;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int gpu_arch() {
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
  return 10 * major + minor;
}

std::string compile(Route route, const std::string& module, int arch) {
  jit::CompileOptions options =
      route == Route::header ? header_options_for(module, arch) : options_for(module, arch);
  if (route == Route::ptx) options.link_format = jit::Format::ptx;
  if (route == Route::debug) options.compiler_options.emplace_back("-G");
  return jit::compile(kKernelsText, options).bytes;
}

std::vector<std::string> images_for(Route route) {
  if (route == Route::cpu) return {};
  if (route == Route::bitcode) return {kSamplePtxFromBitcode};
  if (route == Route::ltoir) {
    jit::CompileOptions options = options_for("index_32", gpu_arch());
    options.modules = jit::modules();
    options.compiler_options = {"-DCHOSEN=SAMPLE"};
    return {jit::compile(kKernelsText, options).bytes};
  }
  std::vector<std::future<std::string>> jobs;
  for (const std::string& module : jit::modules()) {
    jobs.push_back(std::async(std::launch::async, compile, route, module, gpu_arch()));
  }
  std::vector<std::string> images;
  images.reserve(jobs.size());
  for (auto& job : jobs) images.push_back(job.get());
  return images;
}

}  // namespace

Runner::Runner(Route route) : route_(route), images_(images_for(route)) {
  for (const std::string& image : images_) {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, image.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    libraries_.emplace_back(library, &cudaLibraryUnload);
  }
}

void* Runner::find_kernel(const std::string& name) const {
  if (route_ == Route::cpu) return dlsym(RTLD_DEFAULT, name.c_str());
  for (const auto& library : libraries_) {
    cudaKernel_t kernel = nullptr;
    const cudaError_t status = cudaLibraryGetKernel(&kernel, library.get(), name.c_str());
    if (status == cudaSuccess) return kernel;
    if (status != cudaErrorSymbolNotFound) check(status);
    cudaGetLastError();
  }
  return nullptr;
}

void Runner::launch(const std::string& kernel, keylink_view view, Operation operation,
                    const void* in, void* out, int count) const {
  void* function = find_kernel(kernel);
  if (function == nullptr) throw std::runtime_error("there is no kernel " + kernel);
  launched_.insert(kernel);
  if (route_ == Route::cpu) {
    using Kernel = void(keylink_view, Operation, const void*, void*, int);
    reinterpret_cast<Kernel*>(function)(view, operation, in, out, count);
    return;
  }
  std::array<void*, 5> arguments{&view, &operation, &in, &out, &count};
  check(cudaLaunchKernel(function, dim3(64), dim3(128), arguments.data(), 0, nullptr));
  check(cudaDeviceSynchronize());
}
