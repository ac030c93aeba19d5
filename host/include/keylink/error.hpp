#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include <keylink/keylink.h>

namespace keylink {

/// What every C++ call throws. The message names the cause.
class Error : public std::runtime_error {
 public:
  Error(keylink_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  keylink_status status() const noexcept { return status_; }

 private:
  keylink_status status_;
};

/// The class of one of the C API's kinds, such as "Index".
inline const char* kind_name(std::int32_t kind) {
  constexpr const char* kNames[] = {"Index",    "FrozenMap",       "HashSet",        "HashMap",
                                    "MultiMap", "DistinctCounter", "MultiMapBuilder"};
  return kNames[kind - KEYLINK_INDEX];
}

/// Turns the result of a C call into an exception.
inline void check(keylink_status status) {
  if (status != KEYLINK_OK) throw Error(status, keylink_last_error());
}

}  // namespace keylink
