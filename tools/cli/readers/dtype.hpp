// The names of item types: "uint64", "float32[3]", "bytes12".
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <keylink/dtype.hpp>
#include <keylink/type_name.hpp>

namespace keylink::cli {

/// Whether the type's scalars are integers. It may still be a row of them.
constexpr bool holds_integers(keylink_dtype type) {
  return type.kind == KEYLINK_INT || type.kind == KEYLINK_UINT;
}

/// The scalars in an item of the type.
constexpr std::size_t width_of(keylink_dtype type) { return type.lanes == 0 ? 1 : type.lanes; }

/// The lanes of a row that has this many columns. Throws an `InputError` if no row can.
std::uint16_t lanes_for(std::uint64_t columns);

/// Whether scalars of the type's kind can have its size.
bool is_valid(keylink_dtype type);

/// The inverse of `type_name`.
std::optional<keylink_dtype> parse_dtype(std::string_view name);

}  // namespace keylink::cli
