#pragma once

#include <stdexcept>

namespace keylink::lto {

/// NVRTC or nvJitLink is missing, or refused its input. Bad arguments throw std::invalid_argument.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace keylink::lto
