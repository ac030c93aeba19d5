#pragma once

#include <map>
#include <string>
#include <vector>

#include "code.hpp"
#include "library.hpp"

namespace keylink::lto {

struct Source {
  std::string name;
  std::string text;
  std::vector<std::string> options;
  std::map<std::string, std::string> headers;
};

class Nvrtc {
 public:
  explicit Nvrtc(const std::string& path);

  Version version() const;
  const std::string& path() const { return library_.path(); }

  /// Relocatable code for compute capability `arch`. A failure's message has the log.
  Output compile(const Source& source, Form form, int arch) const;

 private:
  Library library_;
};

}  // namespace keylink::lto
