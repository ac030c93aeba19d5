#include "linker.hpp"

#include <nvJitLink.h>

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
std::string fetch(const Library& library, nvJitLinkHandle handle, const std::string& getter) {
  std::size_t size = 0;
  const std::string sizer = getter + "Size";
  check(library.function<decltype(nvJitLinkGetErrorLogSize)>(sizer.c_str())(handle, &size));
  std::string bytes(size, '\0');
  if (size != 0) {
    check(library.function<nvJitLinkResult(nvJitLinkHandle, Byte*)>(getter.c_str())(handle,
                                                                                    bytes.data()));
  }
  return bytes;
}

}  // namespace

Version Linker::version() const {
  Version version;
  // The headers of CUDA 12.0 to 12.2 do not declare this function.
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
  auto* destroy = KEYLINK_IMPORT(library_, nvJitLinkDestroy);
  nvJitLinkResult result = KEYLINK_IMPORT(library_, nvJitLinkCreate)(
      &handle, static_cast<std::uint32_t>(options.size()), options.data());
  const std::unique_ptr<nvJitLinkHandle, decltype(destroy)> owner(
      handle != nullptr ? &handle : nullptr, destroy);

  const bool text = job.form == Form::ptx;
  for (const Link::Input& input : job.inputs) {
    if (result != NVJITLINK_SUCCESS) break;
    result = KEYLINK_IMPORT(library_, nvJitLinkAddData)(
        handle, text ? NVJITLINK_INPUT_PTX : NVJITLINK_INPUT_LTOIR, input.bytes.c_str(),
        input.bytes.size() + (text ? 1 : 0), input.name.c_str());
  }
  if (result == NVJITLINK_SUCCESS) result = KEYLINK_IMPORT(library_, nvJitLinkComplete)(handle);

  const std::string errors =
      handle != nullptr ? without_terminator(fetch(library_, handle, "nvJitLinkGetErrorLog")) : "";
  if (result != NVJITLINK_SUCCESS) {
    std::string message = "nvJitLink " + version().text() + " could not link with";
    for (const char* option : options) message.append(" ").append(option);
    throw Error(message + " (status " + std::to_string(result) + "):\n" + errors);
  }
  const std::string log =
      errors + without_terminator(fetch(library_, handle, "nvJitLinkGetInfoLog"));
  if (job.to_ptx)
    return {without_terminator(fetch(library_, handle, "nvJitLinkGetLinkedPtx")), log};
  return {fetch<void>(library_, handle, "nvJitLinkGetLinkedCubin"), log};
}

}  // namespace keylink::lto
