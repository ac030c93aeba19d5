#include "nvrtc.hpp"

#include <nvrtc.h>

#include <memory>

#include "error.hpp"

namespace keylink::lto {
namespace {

void check(const Library& library, nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return;
  throw Error(std::string("NVRTC failed: ") + KEYLINK_IMPORT(library, nvrtcGetErrorString)(result));
}

std::string fetch(const Library& library, nvrtcProgram program, const std::string& getter) {
  std::size_t size = 0;
  check(library, library.function<decltype(nvrtcGetPTXSize)>(getter + "Size")(program, &size));
  std::string bytes(size, '\0');
  check(library, library.function<decltype(nvrtcGetPTX)>(getter)(program, bytes.data()));
  return bytes;
}

}  // namespace

Nvrtc::Nvrtc(const std::string& path) : library_("nvrtc", path) {
  // NVRTC opens this by its bare name, and the copy from PyPI is not on the loader's path.
  library_.load_neighbour("libnvrtc-builtins.so." + version().text());
}

Version Nvrtc::version() const {
  int major = 0;
  int minor = 0;
  check(library_, KEYLINK_IMPORT(library_, nvrtcVersion)(&major, &minor));
  return {static_cast<unsigned>(major), static_cast<unsigned>(minor)};
}

Output Nvrtc::compile(const Source& source, Form form, int arch) const {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : source.headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  const std::string target = "-arch=compute_" + std::to_string(arch);
  std::vector<const char*> options{target.c_str(), "-rdc=true"};
  if (form == Form::ltoir) options.push_back("-dlto");
  for (const std::string& option : source.options) options.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  auto* destroy = KEYLINK_IMPORT(library_, nvrtcDestroyProgram);
  check(library_, KEYLINK_IMPORT(library_, nvrtcCreateProgram)(
                      &program, source.text.c_str(), source.name.c_str(),
                      static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(destroy)> owner(&program, destroy);

  const nvrtcResult result = KEYLINK_IMPORT(library_, nvrtcCompileProgram)(
      program, static_cast<int>(options.size()), options.data());
  const std::string log = without_terminator(fetch(library_, program, "nvrtcGetProgramLog"));
  if (result != NVRTC_SUCCESS) {
    throw Error("NVRTC " + version().text() + " could not compile " + source.name +
                " for compute capability " + std::to_string(arch) + " (" +
                KEYLINK_IMPORT(library_, nvrtcGetErrorString)(result) + "):\n" + log);
  }
  if (form == Form::ltoir) return {fetch(library_, program, "nvrtcGetLTOIR"), log};
  return {without_terminator(fetch(library_, program, "nvrtcGetPTX")), log};
}

}  // namespace keylink::lto
