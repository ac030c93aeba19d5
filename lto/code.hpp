#pragma once

#include <string>

namespace keylink::lto {

/// The forms that pass between NVRTC and nvJitLink.
enum class Form { ltoir, ptx };

/// What one of those tools gave.
struct Output {
  std::string bytes;
  std::string log;
};

/// Both tools count the zero byte that ends a text.
inline std::string without_terminator(std::string text) {
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace keylink::lto
