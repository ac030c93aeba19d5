// Compiles a user's kernel and links it with the modules.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "nvrtc.hpp"

namespace keylink::lto {

struct Kernel {
  Source source;
  std::set<std::string> modules;
  int arch = 0;
  std::optional<Form> form;  // to link in; by default the best that the source's options allow
  bool to_ptx = false;
  std::vector<std::string> linker_options;
  std::string nvrtc_path;
  std::string linker_path;
};

struct Program {
  std::string bytes;
  std::string compile_log;
  std::string link_log;
};

Program compile_and_link(Kernel kernel);

}  // namespace keylink::lto
