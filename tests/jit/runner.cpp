#include "runner.hpp"

#include <dlfcn.h>

#include <future>
#include <stdexcept>

#include "sources.hpp"

namespace {

namespace jit = keylink::jit;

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

Runner::Runner(Route route) : route_(route) {
  for (const std::string& image : images_for(route)) loaded_.emplace_back(image);
}

void* Runner::find_kernel(const std::string& name) const {
  if (route_ == Route::cpu) return dlsym(RTLD_DEFAULT, name.c_str());
  for (const LoadedCode& code : loaded_) {
    if (CUfunction kernel = code.find(name)) return kernel;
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
  LoadedCode::launch(static_cast<CUfunction>(function), 64, 128, view, operation, in, out, count);
  check_cuda(cudaDeviceSynchronize());
}
