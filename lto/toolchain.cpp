#include "toolchain.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "embedded.hpp"
#include "error.hpp"
#include "linker.hpp"
#include "modules.hpp"

namespace keylink::lto {
namespace {

/// Linking PTX leaves a kernel that was compiled for debugging as it is.
Form default_form(const Source& source) {
  const bool debug = std::any_of(
      source.options.begin(), source.options.end(),
      [](const std::string& option) { return option == "-G" || option == "--device-debug"; });
  return debug ? Form::ptx : Form::ltoir;
}

void add_public_headers(Source& source) {
  for (const auto& [name, text] : embedded_files()) {
    if (name.rfind("keylink/", 0) == 0) source.headers.emplace(name, self_contained(name));
  }
}

/// nvJitLink itself reports only an error number for code that is too new.
void check_versions(const Nvrtc& nvrtc, const Linker& linker) {
  if (!(linker.version() < nvrtc.version())) return;
  const std::string newer = nvrtc.version().text();
  const std::string older = linker.version().text();
  throw Error("nvJitLink " + older + " (" + linker.path() + ") cannot link the code of NVRTC " +
              newer + " (" + nvrtc.path() + "), which is newer. Give the path of nvJitLink " +
              newer + " or newer, or of NVRTC " + older + " or older");
}

}  // namespace

Program compile_and_link(Kernel kernel) {
  check_arch(kernel.arch);
  for (const std::string& name : kernel.modules) check_module(name);
  const Form form = kernel.form.value_or(default_form(kernel.source));
  if (kernel.to_ptx && form == Form::ptx) {
    throw std::invalid_argument("linking PTX, as -G does, can only give a cubin");
  }
  const Nvrtc nvrtc(kernel.nvrtc_path);
  const Linker linker(kernel.linker_path);
  check_versions(nvrtc, linker);

  add_public_headers(kernel.source);
  Output compiled = nvrtc.compile(kernel.source, form, kernel.arch);
  Link job{{}, form, kernel.to_ptx, kernel.arch, std::move(kernel.linker_options)};
  job.inputs.push_back({kernel.source.name, std::move(compiled.bytes)});
  for (const std::string& name : kernel.modules) {
    job.inputs.push_back({name, compile_module(nvrtc, name, form, kernel.arch).bytes});
  }
  Output linked = linker.link(job);
  return {std::move(linked.bytes), std::move(compiled.log), std::move(linked.log)};
}

}  // namespace keylink::lto
