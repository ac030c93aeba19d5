// Numbers as programs and spreadsheets write them: with exponents, decimal commas and thousands
// separators. The parsers throw an `InputError` that quotes the text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "integer.hpp"

namespace keylink::cli {

/// How a file writes numbers. Whichever of the point and the comma is not the decimal mark may
/// separate thousands, as may apostrophes, underscores and no-break spaces.
struct Notation {
  char decimal_mark = '.';
  bool spaced_thousands = false;  ///< off where "1 234" could be two numbers
};

/// A number in base 10, held exactly: `digits` times 10 to the power of `exponent`.
struct Decimal {
  bool negative = false;
  std::string digits;  ///< those that were written, without leading zeros
  std::int64_t exponent = 0;
  bool is_float = false;  ///< it was written with a decimal mark or an exponent
  bool exponent_has_plus = false;

  static std::optional<Decimal> parse(std::string_view text, Notation notation);

  bool is_whole() const;
  /// Whether it looks like the output of printf or a spreadsheet, cut off before its last digits,
  /// as 1.23E+11 is. Julia's 1.23e11 is exact, and people type round numbers such as 1e9.
  bool may_be_rounded() const { return exponent_has_plus && exponent > 0 && digits.size() > 2; }
};

/// Whether the text has only an optional sign and digits, in any base that `Integer` reads.
bool is_integer_literal(std::string_view text);

/// Whether the text is an infinity or a NaN.
bool is_non_finite(std::string_view text);

/// Whether the text is what a program writes for no number, such as NA, missing or #N/A.
bool is_missing_value(std::string_view text);

/// Whether the text is meant as a number, even a damaged or missing one, and so is no name.
bool starts_like_number(std::string_view text);

/// Reads true or false, in any case.
std::optional<bool> parse_boolean(std::string_view text);

/// Also reads a whole number that is written as a float, unless it has lost digits or may have.
Integer parse_integer(std::string_view text, Notation notation);

/// Gives the nearest `float` or `double`.
template <class Float>
Float parse_float(std::string_view text, Notation notation);

}  // namespace keylink::cli
