#include "integer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "errors.hpp"
#include "quote.hpp"

namespace keylink::cli {
namespace {

/// Gives 16, which is too large for every base, for a character that is no digit.
unsigned digit_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  if (c >= 'A' && c <= 'F') return c - 'A' + 10;
  return 16;
}

/// Removes a leading 0x or 0b, and returns the base of the digits.
unsigned take_base(std::string_view& digits) {
  const std::string_view prefix = digits.substr(0, 2);
  const bool is_hex = prefix == "0x" || prefix == "0X";
  if (!is_hex && prefix != "0b" && prefix != "0B") return 10;
  digits.remove_prefix(2);
  return is_hex ? 16 : 2;
}

}  // namespace

Integer Integer::parse(std::string_view text) {
  std::string_view digits = text;
  const bool minus = digits.substr(0, 1) == "-";
  if (minus || digits.substr(0, 1) == "+") digits.remove_prefix(1);
  const unsigned base = take_base(digits);
  if (digits.empty()) fail(excerpt(text), " is not an integer: it has no digits");

  // Arithmetic in 64 bits is quicker, and enough for most numbers.
  std::uint64_t small = 0;
  const auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), small, static_cast<int>(base));
  if (error == std::errc{} && end == digits.end()) {
    return {minus ? -__uint128_t{small} : small, minus && small != 0};
  }

  __uint128_t magnitude = 0;
  bool overflow = false;
  for (const char c : digits) {
    const unsigned digit = digit_value(c);
    if (digit >= base) {
      fail(excerpt(text), " is not an integer: ", excerpt({&c, 1}), " is not a digit in base ",
           base);
    }
    overflow |= __builtin_mul_overflow(magnitude, base, &magnitude);
    overflow |= __builtin_add_overflow(magnitude, digit, &magnitude);
  }
  if (overflow || (minus && magnitude > __uint128_t{1} << 127)) {
    fail(excerpt(text), " does not fit in 128 bits");
  }
  return {minus ? -magnitude : magnitude, minus && magnitude != 0};
}

Integer Integer::load(const char* from, keylink_dtype type) {
  std::array<char, sizeof(__uint128_t)> bytes{};
  std::memcpy(bytes.data(), from, type.bytes);
  if (type.big_endian != 0) std::reverse(bytes.begin(), bytes.begin() + type.bytes);
  const bool negative = type.kind == KEYLINK_INT && (bytes[type.bytes - 1] & 0x80) != 0;
  Integer value{negative ? ~__uint128_t{0} : 0, negative};
  std::memcpy(&value.bits, bytes.data(), type.bytes);
  return value;
}

void Integer::store(char* to, keylink_dtype type) const { std::memcpy(to, &bits, type.bytes); }

std::string Integer::text() const {
  std::string reversed;
  for (__uint128_t rest = negative ? -bits : bits; rest != 0 || reversed.empty(); rest /= 10) {
    reversed.push_back(static_cast<char>('0' + rest % 10));
  }
  if (negative) reversed.push_back('-');
  return {reversed.rbegin(), reversed.rend()};
}

}  // namespace keylink::cli
