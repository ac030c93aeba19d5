#include "linker.hpp"

#include <nvJitLink.h>

#include <cstdint>
#include <memory>

#include "error.hpp"

namespace keylink::lto {
namespace {

void check(nvJitLinkResult result) {
  if (result != NVJITLINK_SUCCESS) {
    throw Error("nvJitLink failed with status " + std::to_string(result));
  }
}

/// `Byte` is what `getter` writes to: void for a cubin, else char.
template <class Byte = char>
std::string fetch(const Linker& linker, nvJitLinkHandle handle, const std::string& getter) {
  std::size_t size = 0;
  check(linker.function<decltype(nvJitLinkGetErrorLogSize)>(getter + "Size")(handle, &size));
  std::string bytes(size, '\0');
  if (size != 0) {
    check(linker.function<nvJitLinkResult(nvJitLinkHandle, Byte*)>(getter)(handle, bytes.data()));
  }
  return bytes;
}

}  // namespace

Version Linker::version() const {
  // Before CUDA 12.3, only the names of the functions tell the version.
  if (!library_.has("nvJitLinkVersion")) {
    for (const unsigned minor : {2, 1, 0}) {
      if (library_.has("__nvJitLinkCreate_12_" + std::to_string(minor))) return {12, minor};
    }
  }
  Version version;
  check(library_.function<nvJitLinkResult(unsigned*, unsigned*)>("nvJitLinkVersion")(
      &version.major, &version.minor));
  return version;
}

Output Linker::link(const Link& job) const {
  const std::string target = "-arch=sm_" + std::to_string(job.arch);
  std::vector<const char*> options{target.c_str()};
  if (job.form == Form::ltoir) options.push_back("-lto");
  if (job.to_ptx) options.push_back("-ptx");
  for (const std::string& option : job.options) options.push_back(option.c_str());

  nvJitLinkHandle handle = nullptr;
  auto* destroy = KEYLINK_IMPORT(*this, nvJitLinkDestroy);
  nvJitLinkResult result = KEYLINK_IMPORT(*this, nvJitLinkCreate)(
      &handle, static_cast<std::uint32_t>(options.size()), options.data());
  // A bad option leaves a handle that has a log, but destroying it crashes nvJitLink 12.0 to 12.3.
  const std::unique_ptr<nvJitLinkHandle, decltype(destroy)> owner(
      result == NVJITLINK_SUCCESS ? &handle : nullptr, destroy);

  const bool text = job.form == Form::ptx;
  for (const Link::Input& input : job.inputs) {
    if (result != NVJITLINK_SUCCESS) break;
    result = KEYLINK_IMPORT(*this, nvJitLinkAddData)(
        handle, text ? NVJITLINK_INPUT_PTX : NVJITLINK_INPUT_LTOIR, input.bytes.c_str(),
        input.bytes.size() + (text ? 1 : 0), input.name.c_str());
  }
  if (result == NVJITLINK_SUCCESS) result = KEYLINK_IMPORT(*this, nvJitLinkComplete)(handle);

  const std::string errors =
      handle != nullptr ? without_terminator(fetch(*this, handle, "nvJitLinkGetErrorLog")) : "";
  if (result != NVJITLINK_SUCCESS) {
    std::string message = "nvJitLink " + version().text() + " could not link with";
    for (const char* option : options) message.append(" ").append(option);
    throw Error(message + " (status " + std::to_string(result) + "):\n" + errors);
  }
  const std::string log = errors + without_terminator(fetch(*this, handle, "nvJitLinkGetInfoLog"));
  if (job.to_ptx) return {without_terminator(fetch(*this, handle, "nvJitLinkGetLinkedPtx")), log};
  return {fetch<void>(*this, handle, "nvJitLinkGetLinkedCubin"), log};
}

}  // namespace keylink::lto
