#pragma once

#include <cstdint>
#include <string>

#include <keylink/dtype.hpp>

namespace keylink {

/// The name of a valid type, such as "uint64", "float32[3]", "datetime64[D]" or "bytes12".
inline std::string type_name(keylink_dtype type) {
  constexpr const char* kKinds[] = {"none", "uint", "int", "float", "complex", "bool", "bytes"};
  constexpr const char* kUnits[] = {"Y",  "M",  "W",  "D",  "h",  "m", "s",
                                    "ms", "us", "ns", "ps", "fs", "as"};
  std::string name;
  if (is_time(type)) {
    const bool is_date = type.kind < KEYLINK_DURATION;
    name = std::string(is_date ? "datetime64[" : "timedelta64[") +
           kUnits[type.kind - (is_date ? KEYLINK_DATE : KEYLINK_DURATION)] + "]";
  } else {
    const std::uint64_t size = std::uint64_t{type.bytes} * (type.kind == KEYLINK_BYTES ? 1 : 8);
    name = kKinds[type.kind] + (type.kind == KEYLINK_BOOL ? "" : std::to_string(size));
  }
  return type.lanes == 0 ? name : name + "[" + std::to_string(type.lanes) + "]";
}

}  // namespace keylink
