#include "dtype.hpp"

#include <array>
#include <cstdint>

#include "errors.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

struct Kind {
  std::uint8_t id;
  std::string_view name;
  /// The number in a name, divided by this, is the size in bytes: 8 for "int32" and 1 for
  /// "bytes12". It is 0 for a name without a number.
  std::uint32_t divisor;
};

constexpr std::array<Kind, 6> kKinds{{{KEYLINK_UINT, "uint", 8},
                                      {KEYLINK_INT, "int", 8},
                                      {KEYLINK_FLOAT, "float", 8},
                                      {KEYLINK_COMPLEX, "complex", 8},
                                      {KEYLINK_BOOL, "bool", 0},
                                      {KEYLINK_BYTES, "bytes", 1}}};

std::optional<keylink_dtype> take_scalar(std::string_view& text) {
  for (const Kind& kind : kKinds) {
    if (!take(text, kind.name)) continue;
    if (kind.divisor == 0) return keylink_dtype{kind.id, 0, 0, 1};
    const auto size = take_number<std::uint32_t>(text);
    if (!size || *size % kind.divisor != 0) break;
    return keylink_dtype{kind.id, 0, 0, *size / kind.divisor};
  }
  return std::nullopt;
}

}  // namespace

std::uint16_t lanes_for(std::uint64_t columns) {
  if (columns == 0 || columns > UINT16_MAX) {
    fail("it has ", columns, " columns; a row has 1 to ", UINT16_MAX);
  }
  return static_cast<std::uint16_t>(columns);
}

bool is_valid(keylink_dtype type) {
  const auto power_of_two = [&](std::uint32_t least, std::uint32_t most) {
    return type.bytes >= least && type.bytes <= most && (type.bytes & (type.bytes - 1)) == 0;
  };
  if (holds_integers(type)) return power_of_two(1, 16);
  if (type.kind == KEYLINK_FLOAT) return power_of_two(2, 16);
  if (type.kind == KEYLINK_COMPLEX) return power_of_two(8, 32);
  return type.kind == KEYLINK_BOOL ? type.bytes == 1 : type.bytes != 0;
}

std::optional<keylink_dtype> parse_dtype(std::string_view name) {
  auto type = take_scalar(name);
  if (!type || !is_valid(*type)) return std::nullopt;
  if (take(name, "[")) {
    type->lanes = take_number<std::uint16_t>(name).value_or(0);
    if (type->lanes == 0 || !take(name, "]")) return std::nullopt;
  }
  return name.empty() ? type : std::nullopt;
}

}  // namespace keylink::cli
