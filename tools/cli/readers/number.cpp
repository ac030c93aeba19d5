#include "number.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <type_traits>

#include "dtype.hpp"
#include "errors.hpp"
#include "quote.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

/// From here up, a double cannot tell an integer from its neighbours.
constexpr std::uint64_t kFirstInexact = std::uint64_t{1} << 53;
constexpr std::int64_t kDigitsOfFirstInexact = 16;
/// The digits that printf's %g and a spreadsheet's General format keep of a large number.
constexpr std::size_t kDefaultPrecision = 6;

/// Removes a sign, and returns whether it was a minus. Some locales write U+2212 for that.
bool take_sign(std::string_view& text) {
  if (take(text, "-") || take(text, "\u2212")) return true;
  take(text, "+");
  return false;
}

std::string_view take_digits(std::string_view& text) {
  const auto* end = std::find_if_not(text.begin(), text.end(), is_digit);
  const std::string_view digits = text.substr(0, end - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

char other_mark(Notation notation) { return notation.decimal_mark == '.' ? ',' : '.'; }

bool take_thousands_separator(std::string_view& text, Notation notation) {
  if (text.empty() || text[0] == notation.decimal_mark) return false;
  const char mark = other_mark(notation);
  return take(text, {&mark, 1}) || take(text, "'") || take(text, "_") || take(text, "\u2019") ||
         take(text, "\u00a0") || take(text, "\u202f") || take(text, "\u2009") ||
         (notation.spaced_thousands && take(text, " "));
}

template <std::size_t N>
bool is_one_of(std::string_view text, const std::array<std::string_view, N>& words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return equal_ignoring_case(text, word); });
}

/// For a text that is no `Decimal`: throws if there is a better reason than a bad character.
void explain(std::string_view text, Notation notation) {
  if (text.empty()) fail("a number is missing");
  if (is_missing_value(text)) fail("a number is missing: the field is ", excerpt(text));
  if (Decimal::parse(text, {other_mark(notation), notation.spaced_thousands})) {
    fail(excerpt(text), " is not a number where the decimal mark is \"", notation.decimal_mark,
         "\"");
  }
}

}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text, Notation notation) {
  Decimal number;
  number.negative = take_sign(text);
  number.digits = take_digits(text);
  const std::size_t leading = number.digits.size();
  if (leading >= 1 && leading <= 3 && number.digits[0] != '0') {
    while (take_thousands_separator(text, notation)) {
      const std::string_view group = take_digits(text);
      if (group.size() != 3) return std::nullopt;
      number.digits += group;
    }
  }
  const bool grouped = number.digits.size() != leading;
  if (take(text, {&notation.decimal_mark, 1})) {
    const std::string_view fraction = take_digits(text);
    number.digits += fraction;
    number.exponent = -static_cast<std::int64_t>(fraction.size());
    number.is_float = true;
  }
  if (!grouped && (take(text, "e") || take(text, "E"))) {
    number.exponent_has_plus = text.substr(0, 1) == "+";
    const bool negative = take_sign(text);
    const auto power = take_number<std::uint32_t>(text);
    if (!power) return std::nullopt;
    number.exponent += negative ? -std::int64_t{*power} : std::int64_t{*power};
    number.is_float = true;
  }
  if (number.digits.empty() || !text.empty()) return std::nullopt;
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

bool Decimal::is_whole() const {
  const std::size_t zeros = digits.size() - (digits.find_last_not_of('0') + 1);
  return digits.empty() || exponent + static_cast<std::int64_t>(zeros) >= 0;
}

bool is_integer_literal(std::string_view text) {
  if (!take(text, "-")) take(text, "+");
  if (take(text, "0x") || take(text, "0X") || take(text, "0b") || take(text, "0B")) return true;
  return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
}

bool is_non_finite(std::string_view text) {
  take_sign(text);
  return is_one_of<3>(text, {"nan", "inf", "infinity"});
}

bool is_missing_value(std::string_view text) {
  // Spreadsheets' errors are #N/A, or capitals and then ! or ?, such as #DIV/0! and #NAME?.
  const bool is_error =
      text.size() > 2 && text[0] == '#' && (text.back() == '!' || text.back() == '?') &&
      std::all_of(text.begin() + 1, text.end() - 1,
                  [](char c) { return (c >= 'A' && c <= 'Z') || c == '/' || c == '0'; });
  return is_error || is_one_of<9>(text, {"#N/A", "#NV", "N/A", "NA", "<NA>", "null", "None",
                                         "missing", "nothing"});
}

bool starts_like_number(std::string_view text) {
  if (is_non_finite(text) || is_missing_value(text) || parse_boolean(text).has_value()) return true;
  // Signs, brackets, quotes and currency symbols may come before the first digit. In UTF-8 the
  // symbols begin with C2 or E2, and the full-width digits with EF BC.
  for (const char c : text) {
    if (is_digit(c) || c == '\xef') return true;
    const bool begins_letter = static_cast<unsigned char>(c) > 0xc2 && c != '\xe2';
    if (is_letter(c) || begins_letter || c == '_') return false;
  }
  return false;
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (equal_ignoring_case(text, "true")) return true;
  if (equal_ignoring_case(text, "false")) return false;
  return std::nullopt;
}

Integer parse_integer(std::string_view text, Notation notation) {
  if (const auto plain = as_number<std::uint64_t>(text)) return {*plain, false};  // the usual case
  if (is_integer_literal(text)) return Integer::parse(text);
  std::optional<Decimal> number = Decimal::parse(text, notation);
  if (!number) {
    if (is_non_finite(text)) fail(excerpt(text), " is not an integer");
    explain(text, notation);
    return Integer::parse(text);  // throws, and names the character at fault
  }
  if (number->digits.empty()) return {};
  if (!number->is_float) return Integer::parse((number->negative ? "-" : "") + number->digits);

  if (!number->is_whole()) fail(excerpt(text), " is not an integer: it has a fraction");
  const bool rounded = number->may_be_rounded() && number->digits.size() == kDefaultPrecision &&
                       number->digits.back() != '0';
  const std::int64_t length = static_cast<std::int64_t>(number->digits.size()) + number->exponent;
  std::uint64_t magnitude = kFirstInexact;
  if (length <= kDigitsOfFirstInexact) {
    number->digits.resize(length, '0');
    magnitude = as_number<std::uint64_t>(number->digits).value();
  }
  if (magnitude >= kFirstInexact) {
    fail(excerpt(text),
         " is a float of 2^53 or more, so digits may have been lost; write the "
         "numbers as integers (for np.savetxt, fmt=\"%d\")");
  }
  if (rounded) {
    fail(excerpt(text),
         " has been rounded to six digits; write the numbers as integers (in a "
         "spreadsheet, format the cells as numbers)");
  }
  return {number->negative ? -__uint128_t{magnitude} : magnitude, number->negative};
}

template <class Float>
Float parse_float(std::string_view text, Notation notation) {
  std::string plain;  // as the C library reads it
  if (const std::optional<Decimal> number = Decimal::parse(text, notation)) {
    plain =
        (number->negative ? "-0" : "0") + number->digits + "e" + std::to_string(number->exponent);
  } else if (is_non_finite(text)) {
    const Float sign = take_sign(text) ? -1 : 1;
    return std::copysign(equal_ignoring_case(text, "nan") ? Float{NAN} : Float{INFINITY}, sign);
  } else if (is_integer_literal(text)) {
    plain = Integer::parse(text).text();
  } else {
    explain(text, notation);
    fail(excerpt(text), " is not a real number");
  }
  Float value = 0;
  if constexpr (std::is_same_v<Float, float>) {
    value = std::strtof(plain.c_str(), nullptr);
  } else {
    value = std::strtod(plain.c_str(), nullptr);
  }
  if (std::isinf(value)) fail(excerpt(text), " does not fit in ", type_name(dtype_of<Float>()));
  return value;
}

template float parse_float(std::string_view, Notation);
template double parse_float(std::string_view, Notation);

}  // namespace keylink::cli
