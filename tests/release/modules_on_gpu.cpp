// Links a kernel with the PTX or LTO-IR that the release emitted. Only NVIDIA's tools take part, so
// none of today's device code can reach the kernel.
#include <nvJitLink.h>
#include <nvrtc.h>

#include "../../examples/loaded_code.hpp"
#include "files.hpp"
#include "routes.hpp"

namespace release {
namespace {

constexpr const char* kKernel = R"(
#include "module_lookups.hpp"

extern "C" __global__ void module_kernel(release::Request request) {
  release::answer_all<release::ModuleLookups>(request);
})";

/// Calls one of the tools' pairs of functions that give a size and then the bytes.
template <class Handle, class GetSize, class Get>
std::string fetch(Handle handle, GetSize get_size, Get get) {
  std::size_t size = 0;
  get_size(handle, &size);
  std::string bytes(size, '\0');
  get(handle, bytes.data());
  return bytes;
}

std::string compile_kernel(int arch, bool lto) {
  const std::string target = "-arch=compute_" + std::to_string(arch);
  const std::string emitted = "-I" + beside_program(EMITTED_PATH).string();
  const char* options[] = {target.c_str(), emitted.c_str(),   "-Itests/release",
                           "-std=c++17",   "--device-int128", lto ? "-dlto" : "-rdc=true"};
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, kKernel, "kernel.cu", 0, nullptr, nullptr);
  const std::shared_ptr<void> owner(nullptr, [&](void*) { nvrtcDestroyProgram(&program); });
  if (nvrtcCompileProgram(program, std::size(options), options) != NVRTC_SUCCESS) {
    throw std::runtime_error(fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  return lto ? fetch(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR)
             : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

/// A cubin. With `lto`, the modules that were not kept as LTO-IR still come from their PTX.
std::string link_kernel(int arch, bool lto) {
  const std::string target = "-arch=sm_" + std::to_string(arch);
  const char* options[] = {target.c_str(), "-lto"};
  nvJitLinkHandle linker = nullptr;
  if (nvJitLinkCreate(&linker, lto ? 2 : 1, options) != NVJITLINK_SUCCESS) {
    throw std::runtime_error("nvJitLink refused " + target);
  }
  const std::shared_ptr<void> owner(nullptr, [&](void*) { nvJitLinkDestroy(&linker); });
  const auto check = [&](nvJitLinkResult result) {
    if (result == NVJITLINK_SUCCESS) return;
    throw std::runtime_error(fetch(linker, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog));
  };
  const auto form = [](bool is_lto) {
    return is_lto ? NVJITLINK_INPUT_LTOIR : NVJITLINK_INPUT_PTX;
  };

  const std::string kernel = compile_kernel(arch, lto);
  check(nvJitLinkAddData(linker, form(lto), kernel.data(), kernel.size(), "kernel"));
  for (const fs::path& ptx : fs::directory_iterator(beside_program(EMITTED_PATH))) {
    if (ptx.extension() != ".ptx") continue;
    const fs::path ltoir = fs::path(ptx).replace_extension(".ltoir");
    const bool is_lto = lto && fs::exists(ltoir);
    check(nvJitLinkAddFile(linker, form(is_lto), (is_lto ? ltoir : ptx).c_str()));
  }
  check(nvJitLinkComplete(linker));
  return fetch(linker, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
}

template <bool kLto>
void launch(const Request& request) {
  static const LoadedCode kCode(link_kernel(gpu_arch(), kLto));
  LoadedCode::launch(kCode.find("module_kernel"), blocks_for(request), kThreads, request);
  check_cuda(cudaDeviceSynchronize());
}

}  // namespace

void ptx_on_gpu(const Request& request) { launch<false>(request); }
void ltoir_on_gpu(const Request& request) { launch<true>(request); }

}  // namespace release
