// Text is read in two passes over a `TextTable`: one to count the rows and infer their type, and
// one to convert them. That keeps the memory at the size of the result.
#include <algorithm>
#include <cstring>

#include "ambiguity.hpp"
#include "columns.hpp"
#include "dtype.hpp"
#include "errors.hpp"
#include "number.hpp"
#include "quote.hpp"
#include "readers.hpp"
#include "scan.hpp"
#include "text_table.hpp"

namespace keylink::cli {
namespace {

constexpr std::size_t kLinesPerReport = 1 << 16;
constexpr std::size_t kLongestWithin63Bits = 17;  // characters: "0x" and 15 digits

/// Finds the type that holds every field that it is shown.
class TypeInference {
 public:
  explicit TypeInference(bool are_values) : are_values_(are_values) {}

  void add(std::string_view field, Notation notation) {
    if (are_values_ && !is_integer_literal(field)) {
      if (parse_boolean(field).has_value()) {
        has_booleans_ = true;
        return;
      }
      if (const auto number = Decimal::parse(field, notation); !number || number->is_float) {
        has_floats_ = true;  // or damage, which the conversion reports
        return;
      }
    }
    has_integers_ = true;
    // A short number without a sign fits every candidate, so only the conversion need parse it.
    if (!field.empty() && field.size() <= kLongestWithin63Bits && is_digit(field[0])) return;
    const Integer value = parse_integer(field, notation);
    negative_ = negative_ || value.negative;
    fits_int64_ = fits_int64_ && value.fits(dtype_of<std::int64_t>());
    fits_uint64_ = fits_uint64_ && value.fits(dtype_of<std::uint64_t>());
  }

  keylink_dtype type() const {
    if (has_booleans_ && !has_integers_ && !has_floats_) return dtype_of<bool>();
    if (has_floats_) return dtype_of<double>();
    if (negative_) return fits_int64_ ? dtype_of<std::int64_t>() : dtype_of<__int128_t>();
    return fits_uint64_ ? dtype_of<std::uint64_t>() : dtype_of<__uint128_t>();
  }

 private:
  bool are_values_;
  bool has_booleans_ = false;
  bool has_integers_ = false;
  bool has_floats_ = false;
  bool negative_ = false;
  bool fits_int64_ = true;
  bool fits_uint64_ = true;
};

/// Whether a double holds the integer: its odd part must fit in the 53 bits of the significand.
bool fits_double(Integer value) {
  __uint128_t odd = value.negative ? -value.bits : value.bits;
  while (odd >> 53 != 0 && odd % 2 == 0) odd /= 2;
  return odd >> 53 == 0;
}

template <class T>
void store(T value, char* to) {
  std::memcpy(to, &value, sizeof value);
}

/// Converts a field to a scalar of the type, which was `inferred` or else given by the user.
void convert(std::string_view field, Notation notation, keylink_dtype type, bool inferred,
             char* to) {
  if (holds_integers(type)) {
    const Integer value = parse_integer(field, notation);
    if (!value.fits(type)) {
      fail(value.text(), " does not fit in ", type_name(type),
           inferred ? ", which the negative numbers in the file need" : "");
    }
    value.store(to, type);
  } else if (type.kind == KEYLINK_BOOL) {
    const std::optional<bool> word = parse_boolean(field);
    if (!word && field != "0" && field != "1") fail(excerpt(field), " is not true, false, 1 or 0");
    store(word.value_or(field == "1"), to);
  } else if (type.bytes == sizeof(float)) {
    store(parse_float<float>(field, notation), to);
  } else {
    if (inferred && is_integer_literal(field) && !fits_double(Integer::parse(field))) {
      fail(field, " would be rounded in float64, which the other numbers in the file need");
    }
    store(parse_float<double>(field, notation), to);
  }
}

void check_text_can_hold(keylink_dtype type) {
  const bool is_float = type.kind == KEYLINK_FLOAT && (type.bytes == 4 || type.bytes == 8);
  if (!holds_integers(type) && !is_float && type.kind != KEYLINK_BOOL) {
    fail("text holds integers, float32, float64 or bool, not ", type_name(type),
         "; use .npy or raw");
  }
}

/// The columns to read. The more the user has said about them, the less is questioned.
Columns find_columns(const TextTable& table, std::size_t stated_width, bool fractions,
                     const ReadOptions& options) {
  if (table.width() == 0) return {};
  note_numbered_header(table, options);
  if (!options.columns.empty())
    return choose_columns(options, 0, table.width(), table.name_lines());

  Columns excluded;
  if (!options.excluded_columns.empty()) {
    excluded = parse_columns(options.excluded_columns, table.width(), table.name_lines());
  }
  std::size_t first = table.margin();
  while (std::count(excluded.begin(), excluded.end(), first) == 0 &&
         is_row_index(table, first, options)) {
    ++first;
  }
  if (first == 0 && excluded.empty() && stated_width != table.width()) {
    check_lines_are_rows(table, fractions, options);
    note_doubtful_rows(table, options);
  }
  return choose_columns(options, first, table.width(), table.name_lines());
}

/// Calls `visit(field)` on the columns of each row, adds the place to its errors, and returns the
/// number of rows. `pass` is 0 or 1.
template <class Visit>
std::size_t for_each_field(const TextTable& table, const Columns& columns, int pass,
                           const ReadOptions& options, const Visit& visit) {
  Row row = table.start();
  const auto size = static_cast<std::int64_t>(row.rest.size());
  std::size_t count = 0;
  for (; table.next(row); ++count) {
    if (count % kLinesPerReport == 0) {
      options.progress((pass + 1) * size - static_cast<std::int64_t>(row.rest.size()), 2 * size);
    }
    for (const std::size_t column : columns) {
      try {
        visit(row.fields[column], row);
      } catch (const InputError& error) {
        const std::string& prefix = options.option_prefix;
        std::string remedy;
        if (count == 0 && options.header_line == 0 && table.header().empty() && table.width() > 1) {
          remedy = join("; if this line is a header, give ", prefix, "header ", row.number);
        }
        if (count == 0 && options.columns.empty() && table.width() > 1) {
          remedy += join("; ", prefix, "columns chooses the columns to read");
        }
        fail("line ", row.number, table.width() > 1 ? join(", column ", column + 1) : "", ": ",
             error.what(), remedy);
      }
    }
  }
  return count;
}

}  // namespace

Items read_text(std::string_view file, std::optional<keylink_dtype> type,
                const ReadOptions& options) {
  if (type) check_text_can_hold(*type);
  const TextTable table(file, options);
  if (const std::string skipped = table.skipped(); !skipped.empty()) options.note(skipped);
  const bool fractions = type ? type->kind == KEYLINK_FLOAT : options.are_values;
  const std::size_t stated_lanes = type ? type->lanes : 0;
  const Columns columns = find_columns(
      table, stated_lanes != 0 ? stated_lanes : options.expected_width, fractions, options);
  if (stated_lanes != 0 && !columns.empty() && stated_lanes != columns.size()) {
    fail(type_name(*type), " needs ", stated_lanes, " columns, not ", columns.size());
  }
  const Notation notation = find_notation(table, columns, fractions, options);

  TypeInference inference(options.are_values);
  const std::size_t count =
      for_each_field(table, columns, 0, options, [&](std::string_view field, const Row&) {
        if (!type) inference.add(field, notation);
      });

  Items items{type.value_or(inference.type()), {}, {}};
  keylink_dtype scalar = items.type;
  scalar.lanes = 0;
  if (columns.size() > 1) items.type.lanes = lanes_for(columns.size());
  items.copy.resize(count * item_bytes(items.type));
  std::size_t at = 0;
  // Only a file with a plus in it can hold a rounded number, and one note is enough.
  bool check_rounding =
      holds_integers(scalar) && table.start().rest.find('+') != std::string_view::npos;
  for_each_field(table, columns, 1, options, [&](std::string_view field, const Row& row) {
    if (at == items.copy.size()) fail("the file changed while it was read");
    convert(field, notation, scalar, !type, &items.copy[at]);
    at += scalar.bytes;
    if (check_rounding && field.find('+', 1) != std::string_view::npos &&
        Decimal::parse(field, notation).value_or(Decimal{}).may_be_rounded()) {
      options.note(join("line ", row.number, ": ", excerpt(field), " was read as ",
                        parse_integer(field, notation).text(),
                        ", but may have been rounded when it was written"));
      check_rounding = false;
    }
  });
  return items;
}

std::size_t line_of(std::string_view file, std::size_t position, const ReadOptions& options) {
  const TextTable table(file, options);
  Row row = table.start();
  for (std::size_t count = 0; count <= position && table.next(row);) ++count;
  return row.number;
}

}  // namespace keylink::cli
