#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace keylink::cli {

/// A file, or a value in one, cannot be used.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The command line is wrong.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  return message.str();
}

/// Throws an exception whose message is `parts`, joined.
template <class Exception = InputError, class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Exception(join(parts...));
}

}  // namespace keylink::cli
