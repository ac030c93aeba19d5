#include "modules.hpp"

#include <algorithm>
#include <stdexcept>

#define KEYLINK_NO_DECLARATIONS
#include <keylink/exports.h>

#include "embedded.hpp"

namespace keylink::lto {

const std::vector<std::string>& module_names() {
  static const std::vector<std::string> kNames = [] {
#define KEYLINK_NAME(kind, width, ...) std::string(#kind "_" #width),
    std::vector<std::string> names{KEYLINK_EXPORTS(KEYLINK_NAME)};
#undef KEYLINK_NAME
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }();
  return kNames;
}

void check_module(const std::string& name) {
  const auto& names = module_names();
  if (std::find(names.begin(), names.end(), name) != names.end()) return;
  std::string message = "there is no module \"" + name + "\"; the modules are";
  for (const std::string& known : names) message.append(" ").append(known);
  throw std::invalid_argument(message);
}

void check_arch(int arch) {
  if (arch >= kOldestArch) return;
  throw std::invalid_argument("arch is " + std::to_string(arch) +
                              "; give a compute capability of " + std::to_string(kOldestArch) +
                              " or more, such as 90 for 9.0");
}

Output compile_module(const Nvrtc& nvrtc, const std::string& name, Form form, int arch,
                      const std::string& preamble) {
  // Diagnostic 177 is for unused functions, which every module has.
  Source source{
      "keylink_" + name + ".cu",
      preamble + self_contained("exports/module.hpp"),
      {"-std=c++17", "-diag-suppress=177", "-DKEYLINK_MODULE_" + name + "=KEYLINK_CHOSEN"},
      {}};
  if (form == Form::ptx) source.options.emplace_back("-DKEYLINK_AS_PTX");
  return nvrtc.compile(source, form, arch);
}

bool has_bitcode(const std::string& name) {
  return embedded_files().count("bitcode/" + name + ".bc") != 0;
}

std::string module_bitcode(const std::string& name) {
  return std::string(embedded_files().at("bitcode/" + name + ".bc"));
}

}  // namespace keylink::lto
