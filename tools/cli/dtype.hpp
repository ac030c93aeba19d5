// The names of item types: "uint64", "float32[3]", "bytes12".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <keylink/dtype.hpp>

namespace keylink::cli {

/// Whether the type's scalars are integers. It may still be a row of them.
constexpr bool holds_integers(keylink_dtype type) {
  return type.kind == KEYLINK_INT || type.kind == KEYLINK_UINT;
}

/// Whether scalars of the type's kind can have its size.
bool is_valid(keylink_dtype type);

std::string dtype_name(keylink_dtype type);
std::optional<keylink_dtype> parse_dtype(std::string_view name);

}  // namespace keylink::cli
