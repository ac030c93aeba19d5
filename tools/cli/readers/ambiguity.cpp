#include "ambiguity.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "errors.hpp"
#include "quote.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

bool contains(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

/// Whether the field has a leading zero, as the "050" of "1,050" has and a column rarely does.
bool is_zero_padded(std::string_view field) {
  return field.size() > 1 && field[0] == '0' && is_digit(field[1]);
}

/// The first line on which the column stops counting the rows, from 0 as pandas does or from 1 as R
/// does; 0 if it never stops.
std::size_t line_out_of_sequence(const TextTable& table, std::size_t column) {
  std::optional<std::uint64_t> expected;
  for (Row row = table.start(); table.next(row); ++*expected) {
    const auto label = as_number<std::uint64_t>(row.fields[column]);
    if (!expected) expected = label == 1U ? 1 : 0;
    if (label != expected) return row.number;
  }
  return 0;
}

}  // namespace

bool is_row_index(const TextTable& table, std::size_t column, const ReadOptions& options) {
  const auto has_no_name = [&](const Fields& names) {
    // pandas gives the name "Unnamed: 0" to an index that it has read back as a column.
    return names[column].empty() || names[column].substr(0, 9) == "Unnamed: ";
  };
  // A line of units below the names may be empty here too, so every line of names is asked.
  const std::vector<Fields>& names = table.name_lines();
  if (!table.has_names() || column + 1 >= table.width() ||
      !std::all_of(names.begin(), names.end(), has_no_name)) {
    return false;
  }
  if (const std::size_t line = line_out_of_sequence(table, column); line != 0) {
    fail("line ", line, ": column ", column + 1,
         " has no name, like a pandas index, but does not number the rows; give ",
         options.option_prefix, "columns ", column + 2,
         "- to leave it out, or list the columns to read");
  }
  options.note(join("left out column ", column + 1, ", which has no name and numbers the rows"));
  return true;
}

void check_lines_are_rows(const TextTable& table, bool fractions, const ReadOptions& options) {
  const bool splits_numbers = table.separator() == ',' || table.separator() == kBlanks;
  if (!splits_numbers || table.separator_is_stated() || table.width() < 2 || table.has_names())
    return;

  bool thousands = true;  // every line so far is one number with a decimal point
  bool decimal_commas = options.decimal_mark != '.';  // ... or one with a decimal comma
  bool zero_padded = false;
  for (Row row = table.start(); table.next(row);) {
    const std::string_view line = trimmed(row.text);
    const auto is_one_number = [&](char mark) {
      const auto number = Decimal::parse(line, {mark, true});
      return number && (fractions || number->is_whole()) && !is_zero_padded(line);
    };
    thousands = thousands && is_one_number('.');
    decimal_commas = decimal_commas && is_one_number(',');
    if (!thousands && !decimal_commas) return;
    zero_padded = zero_padded || std::any_of(row.fields.begin(), row.fields.end(), is_zero_padded);
  }

  Row first = table.start();
  table.next(first);
  const std::string question = join("line ", first.number, ": ", excerpt(first.text),
                                    " and the other lines may each be one number, with ",
                                    thousands ? "thousands separators" : "a decimal comma");
  const std::string as_numbers = join(options.option_prefix, "separator none");
  // Rows of keys such as "100,200" are too common to refuse without further evidence.
  const bool one_name = table.header().size() == 1;
  if (zero_padded || one_name || (fractions && table.separator() == ',')) {
    fail(question, "; give ", as_numbers, " if so, or ", options.option_prefix, "columns 1-",
         table.width(), " for rows");
  }
  options.note(join(question, "; they were read as rows of ", table.width(), ", which ", as_numbers,
                    " prevents"));
}

void note_numbered_header(const TextTable& table, const ReadOptions& options) {
  Row first = table.start();
  if (table.separator() == kBlanks || !table.header().empty() || !table.next(first)) return;
  // Many lists of keys begin with 0, so a single column is in doubt only in a CSV file.
  if (table.width() == 1 && !options.is_named_csv) return;
  for (std::size_t column = 0; column < table.width(); ++column) {
    if (first.fields[column] != std::to_string(column)) return;
  }
  options.note(join("line ", first.number, ": ", excerpt(first.text),
                    " was read as data; if pandas wrote it to number the columns, give ",
                    options.option_prefix, "header ", first.number));
}

void note_doubtful_rows(const TextTable& table, const ReadOptions& options) {
  constexpr std::size_t kEnoughToTell = 3;
  Row row = table.start();
  std::size_t rows = 0;
  bool from_zero = false;
  for (; rows < kEnoughToTell && table.next(row); ++rows) {
    if (rows == 0) from_zero = row.fields[0] == "0";
  }
  if (rows == 1 && table.width() > kEnoughToTell && !table.has_names()) {
    options.note(join("its only line was read as one row of ", table.width(),
                      "; for single numbers, write one a line"));
  } else if (rows == kEnoughToTell && table.width() > 1 && from_zero &&
             table.separator() != kBlanks && line_out_of_sequence(table, 0) == 0) {
    options.note(join("column 1 numbers the rows, but was read as data; if it is an index, give ",
                      options.option_prefix, "columns 2-"));
  }
}

Notation find_notation(const TextTable& table, const Columns& columns, bool fractions,
                       const ReadOptions& options) {
  const char separator = table.separator();
  const bool spaced = separator == ';' || separator == kOneField || options.decimal_mark != 0;
  if (options.decimal_mark != 0) return {options.decimal_mark, spaced};
  const Notation point{'.', spaced};
  const Notation comma{',', spaced};

  // Programs that put commas or blanks between numbers write decimal points, so only a comma
  // inside quotes can raise the question there. The searches spare clean files a pass.
  const bool points_are_decimal = separator == ',' || separator == kBlanks;
  const std::string_view text = table.start().rest;
  if (points_are_decimal ? !contains(text, '"') && !contains(text, '\'')
                         : !contains(text, '.') && !contains(text, ',')) {
    return point;
  }

  std::string doubt;       // about the first number that both notations can read
  bool all_marked = true;  // as in the output of a fixed format, such as %.3f
  bool all_whole = true;   // every doubtful number ends in .000
  bool has_comma = false;
  for (Row row = table.start(); table.next(row);) {
    for (const std::size_t column : columns) {
      const std::string_view field = row.fields[column];
      if (!contains(field, '.') && !contains(field, ',')) {
        all_marked = false;
        continue;
      }
      const auto with_point = Decimal::parse(field, point);
      const auto with_comma = Decimal::parse(field, comma);
      if (with_point.has_value() != with_comma.has_value()) return with_point ? point : comma;
      if (!with_point) continue;
      if (points_are_decimal && !contains(field, ',')) return point;
      has_comma = has_comma || contains(field, ',');
      all_whole = all_whole && with_point->is_whole();
      if (doubt.empty()) {
        doubt = join("line ", row.number, ": ", excerpt(field),
                     " may have a decimal mark or a thousands separator");
      }
    }
  }
  if (doubt.empty()) return point;
  const std::string option = options.option_prefix + "decimal";
  if (!fractions || has_comma || all_whole || !all_marked || separator == ';') {
    fail(doubt, "; name the file's decimal mark with ", option, " point or ", option, " comma");
  }
  options.note(
      join(doubt, "; the point was read as a decimal mark, which ", option, " comma prevents"));
  return point;
}

}  // namespace keylink::cli
