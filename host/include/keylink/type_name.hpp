#pragma once

#include <cstdint>
#include <string>

#include <keylink/keylink.h>

namespace keylink {

/// The name of a valid type, such as "uint64", "float32[3]" or "bytes12".
inline std::string type_name(keylink_dtype type) {
  constexpr const char* kKinds[] = {"none", "uint", "int", "float", "complex", "bool", "bytes"};
  std::string name = kKinds[type.kind];
  if (type.kind != KEYLINK_BOOL) {
    name += std::to_string(std::uint64_t{type.bytes} * (type.kind == KEYLINK_BYTES ? 1 : 8));
  }
  return type.lanes == 0 ? name : name + "[" + std::to_string(type.lanes) + "]";
}

}  // namespace keylink
