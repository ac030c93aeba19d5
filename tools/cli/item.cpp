#include "item.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "dtype.hpp"
#include "integer.hpp"
#include "quote.hpp"

namespace keylink::cli {
namespace {

template <class Float>
std::string float_json(const std::string& bytes) {
  Float value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  std::array<char, 32> digits{};
  const std::string text(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  return std::isfinite(value) ? text : json_string(text);
}

/// Formats a scalar that is not complex.
std::string scalar_json(std::string bytes, keylink_dtype type) {
  if (holds_integers(type)) return Integer::load(bytes.data(), type).text();
  if (type.big_endian != 0) std::reverse(bytes.begin(), bytes.end());
  if (type.kind == KEYLINK_BOOL) return bytes[0] != 0 ? "true" : "false";
  if (type.kind == KEYLINK_FLOAT && type.bytes == 4) return float_json<float>(bytes);
  if (type.kind == KEYLINK_FLOAT && type.bytes == 8) return float_json<double>(bytes);
  return json_string(hex(bytes));
}

template <class Format>
std::string list_json(std::string_view bytes, keylink_dtype type, const Format& format) {
  std::string list;
  for (std::size_t at = 0; at < bytes.size(); at += type.bytes) {
    list.append(at == 0 ? "[" : ",")
        .append(format(std::string(bytes.substr(at, type.bytes)), type));
  }
  return list + "]";
}

std::string lane_json(const std::string& bytes, keylink_dtype type) {
  if (type.kind != KEYLINK_COMPLEX) return scalar_json(bytes, type);
  return list_json(bytes, {KEYLINK_FLOAT, type.big_endian, 0, (type.bytes + 1) / 2}, scalar_json);
}

}  // namespace

std::string item_json(std::string_view bytes, keylink_dtype type) {
  return type.lanes == 0 ? lane_json(std::string(bytes), type) : list_json(bytes, type, lane_json);
}

}  // namespace keylink::cli
