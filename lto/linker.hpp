#pragma once

#include <string>
#include <vector>

#include "code.hpp"
#include "library.hpp"

namespace keylink::lto {

struct Link {
  struct Input {
    std::string name;
    std::string bytes;
  };
  std::vector<Input> inputs;
  Form form = Form::ltoir;  // of every input
  bool to_ptx = false;      // in place of a cubin; only from LTO-IR
  int arch = 0;
  std::vector<std::string> options;
};

class Linker {
 public:
  explicit Linker(const std::string& path) : library_("nvJitLink", path) {}

  Version version() const;
  const std::string& path() const { return library_.path(); }

  /// A failure's message has the log.
  Output link(const Link& job) const;

  /// Before CUDA 12.3, the library has its functions only under names that end in a version.
  template <class Function>
  Function* function(const std::string& name) const {
    return library_.function<Function>(library_.has(name) ? name : "__" + name + "_12_0");
  }

 private:
  Library library_;
};

}  // namespace keylink::lto
