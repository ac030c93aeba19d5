// The names of item types: "uint64", "float32[3]", "bytes12".
#pragma once

#include <optional>
#include <string_view>

#include <keylink/dtype.hpp>
#include <keylink/type_name.hpp>

namespace keylink::cli {

/// Whether the type's scalars are integers. It may still be a row of them.
constexpr bool holds_integers(keylink_dtype type) {
  return type.kind == KEYLINK_INT || type.kind == KEYLINK_UINT;
}

/// Whether scalars of the type's kind can have its size.
bool is_valid(keylink_dtype type);

/// The inverse of `type_name`.
std::optional<keylink_dtype> parse_dtype(std::string_view name);

}  // namespace keylink::cli
