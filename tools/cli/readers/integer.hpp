// Integers as text, from -2^127 to 2^128 - 1.
#pragma once

#include <string>
#include <string_view>

#include <keylink/keylink.h>

namespace keylink::cli {

struct Integer {
  __uint128_t bits = 0;  // two's complement
  bool negative = false;

  /// Reads decimal, 0x or 0b digits after an optional sign. Throws an `InputError` otherwise.
  static Integer parse(std::string_view text);
  /// Reads a scalar of an integer type, in that type's byte order.
  static Integer load(const char* from, keylink_dtype type);

  /// Whether a scalar of the integer type can hold the value.
  bool fits(keylink_dtype type) const {
    // Two shifts, since one by all 128 bits is undefined.
    if (type.kind == KEYLINK_UINT) return !negative && bits >> 1 >> (8 * type.bytes - 1) == 0;
    return (negative ? ~bits : bits) >> (8 * type.bytes - 1) == 0;
  }
  void store(char* to, keylink_dtype type) const;
  std::string text() const;
};

}  // namespace keylink::cli
