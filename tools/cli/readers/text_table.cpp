#include "text_table.hpp"

#include <iconv.h>

#include <algorithm>

#include "errors.hpp"
#include "number.hpp"
#include "quote.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

/// A file that has more lines than this above its first number is not taken for a table of numbers.
constexpr std::size_t kMostTitleLines = 10;

/// Moves to the next line that is neither empty nor a comment, and returns it trimmed. At the end
/// of the file it returns nothing.
inline std::string_view next_content(Line& line) {
  while (line.advance()) {
    const std::string_view text = trimmed(line.text);
    if (text.empty()) continue;
    if (is_digit(text[0]) || text[0] == '-') return text;  // the usual line, decided quickly
    if (!is_empty_row(text) && !is_comment(text)) return text;
  }
  return {};
}

/// Whether the text has only letters, digits and minus signs. It has no branches, to be vectorised.
bool is_bare_word(std::string_view text) {
  std::uint8_t others = 0;
  for (const char c : text) {
    const bool digit = static_cast<std::uint8_t>(c - '0') < 10;
    const bool letter = static_cast<std::uint8_t>((c | ('a' - 'A')) - 'a') < 26;
    others |= static_cast<std::uint8_t>(!digit & !letter & (c != '-'));
  }
  return others == 0;
}

bool has_number(const Fields& fields) {
  return std::any_of(fields.begin(), fields.end(), starts_like_number);
}

/// Whether the line could hold a title or names, which binary data and missing numbers cannot.
/// A spreadsheet's accounting format writes zero as "-".
bool could_be_words(std::string_view line) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' && c != '\t'; };
  return std::none_of(line.begin(), line.end(), is_control) && trimmed(line) != "\"\"" &&
         trimmed(line) != "-";
}

/// Whether the fields are "", "0", "1" and so on: pandas's header for an index and unnamed columns.
bool is_default_pandas_header(const Fields& fields) {
  for (std::size_t column = 1; column < fields.size(); ++column) {
    if (fields[column] != std::to_string(column - 1)) return false;
  }
  return fields.size() > 1 && fields[0].empty();
}

}  // namespace

TextTable::TextTable(std::string_view file, const ReadOptions& options)
    : options_(options), start_{decode(file)}, separator_(options.separator) {
  const Line top = start_;
  take_directives();
  separator_is_stated_ = separator_ != 0;
  while (start_.number < options.header_line) {
    if (!start_.advance()) fail("it ends before line ", options.header_line, ", the header");
    skipped_.assign(1, start_);
  }

  std::vector<Line> lines;
  for (Line line = start_; lines.size() <= kMostTitleLines && !next_content(line).empty();) {
    lines.push_back(line);
  }
  const std::size_t first = find_first_row(lines);
  skipped_.insert(skipped_.end(), lines.begin(), lines.begin() + first);
  if (first != 0) start_ = lines[first - 1];
  if (first == lines.size()) {
    if (!skipped_.empty()) take_shape_from(skipped_.back());
    return;
  }

  first_row_ = {lines[first], fields_of(lines[first].text, separator_)};
  const Fields& fields = first_row_.fields;
  width_ = std::max<std::size_t>(filled_width(fields), 1);
  const bool has_header = first != 0 || (options.header_line != 0 && !skipped_.empty());
  if (has_header) read_header(skipped_.back(), fields);
  while (margin_ + 1 < width_ && fields[margin_].empty() &&
         (!has_names_ || header_[margin_].empty())) {
    ++margin_;
  }
  collect_names(top);
}

bool TextTable::next(Row& row) const {
  const std::string_view text = next_content(row);
  if (text.empty()) return false;
  // Most files have one bare integer a line, which is too simple to be worth splitting.
  if (width_ == 1 && is_bare_word(text)) {
    row.fields.resize(1);
    row.fields[0] = text;
  } else {
    split_row(row);
  }
  return true;
}

void TextTable::split_row(Row& row) const {
  Fields& fields = row.fields;
  const char separator =
      separator_ != 0 ? separator_ : separator_of(row.text, options_.decimal_mark);
  if (!split(row.text, separator != 0 ? separator : kOneField, fields)) {
    fail("line ", row.number, ": a quote is not closed in ", excerpt(row.text));
  }
  // Columns that nobody asked for may be empty in the first row and filled in later ones.
  const bool chosen = !options_.columns.empty();
  const bool too_wide =
      filled_width(fields) > width_ && !(chosen && fields.size() == first_row_.fields.size());
  if (fields.size() < width_ || too_wide) {
    const std::size_t count = too_wide ? filled_width(fields) : fields.size();
    const std::string_view wider = trimmed(too_wide ? row.text : first_row_.text);
    const bool is_number = Decimal::parse(wider, {'.', true}) || Decimal::parse(wider, {',', true});
    fail("line ", row.number, ": ", excerpt(row.text), " has ", count,
         count == 1 ? " field" : " fields", ", but line ", first_row_.number, " has ", width_,
         is_number
             ? join("; if each line is one number, give ", options_.option_prefix, "separator none")
             : "");
  }
  for (std::size_t column = 0; column < margin_ && !chosen; ++column) {
    if (fields[column].empty()) continue;
    fail("line ", first_row_.number, ", column ", column + 1, ": a number is missing");
  }
}

std::string TextTable::skipped() const {
  if (skipped_.empty() || options_.header_line != 0) return "";
  std::string text = "skipped";
  for (const Line& line : skipped_) {
    text += join(&line == skipped_.data() ? " line " : ", line ", line.number, " (",
                 excerpt(line.text), ")");
  }
  return text + " as a header";
}

std::string_view TextTable::decode(std::string_view file) {
  if (file.substr(0, 2) == "\xff\xfe" || file.substr(0, 2) == "\xfe\xff") {
    decoded_.resize(file.size() / 2 * 3);  // a unit of two bytes becomes three at most
    char* in = const_cast<char*>(file.data());
    char* out = decoded_.data();
    std::size_t in_left = file.size();
    std::size_t out_left = decoded_.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter != reinterpret_cast<iconv_t>(-1)) {
      iconv(converter, &in, &in_left, &out, &out_left);
      iconv_close(converter);
    }
    if (in_left != 0) fail("line 1: the text is UTF-16; save it as UTF-8");
    file = std::string_view(decoded_).substr(0, decoded_.size() - out_left);
  }
  take(file, "\ufeff");
  take_suffix(file, "\x1a");  // the end-of-file mark of DOS, which Windows's copy still adds
  return file;
}

/// Acts on a first line that describes the file.
void TextTable::take_directives() {
  Line line = start_;
  if (!line.advance()) return;
  std::string_view text = line.text;
  take(text, "\"");
  if (equal_ignoring_case(text.substr(0, 4), "sep=") && text.size() > 4) {  // Excel's convention
    if (separator_ == 0) separator_ = text[4];
    start_ = line;
  } else if (take(text, "%%MatrixMarket") && options_.header_line == 0 &&
             !next_content(line).empty()) {
    skipped_.push_back(line);  // the matrix's size, which looks like one of its entries
    start_ = line;
  }
}

/// With no separator, the line's own counts, unless that is blanks: titles have those too.
Fields TextTable::fields_of(std::string_view line, char separator) const {
  if (separator == 0) {
    separator = separator_of(line, options_.decimal_mark);
    if (separator == 0 || separator == kBlanks) separator = kOneField;
  }
  Fields fields;
  split(line, separator, fields);
  return fields;
}

bool TextTable::begins_with_number(std::string_view line) const {
  const char separator = separator_ != 0 ? separator_ : separator_of(line, options_.decimal_mark);
  for (const std::string_view field : fields_of(line, separator)) {
    if (!field.empty()) return starts_like_number(field);
  }
  return false;
}

/// Returns the number of `lines` that are titles or the header, and settles the separator.
std::size_t TextTable::find_first_row(const std::vector<Line>& lines) {
  if (lines.empty()) return 0;
  const auto own_separator = [&](const Line& line) {
    return separator_ != 0 ? separator_ : separator_of(line.text, options_.decimal_mark);
  };
  // Titles may hold anything, so the separator comes from a line that is surely data.
  auto sure = lines.begin();
  if (options_.header_line == 0) {
    sure = std::find_if(lines.begin(), lines.end(),
                        [&](const Line& line) { return begins_with_number(line.text); });
  }
  if (sure == lines.end()) {
    sure = std::find_if(lines.begin(), lines.end(), [&](const Line& line) {
      return has_number(fields_of(line.text, own_separator(line)));
    });
  }
  // One line of words is the header of an empty table. More are not numbers, and will be refused.
  if (sure == lines.end()) return lines.size() == 1 && could_be_words(lines[0].text) ? 1 : 0;

  // pandas's "\t0" has a single field, like a padded number, until the line below is seen.
  if (const auto below = sure + 1; options_.header_line == 0) {
    const bool is_last = below == lines.end();
    const char separator = own_separator(is_last ? *sure : *below);
    if (separator != 0 && is_default_pandas_header(fields_of(sure->text, separator)) &&
        (is_last || !fields_of(below->text, separator)[0].empty())) {
      separator_ = separator;
      return below - lines.begin();
    }
  }

  separator_ = own_separator(*sure);
  const std::size_t width = filled_width(fields_of(sure->text, separator_));
  const auto first = std::find_if(lines.begin(), sure, [&](const Line& line) {
    // Above the header, a line of "" is an empty row, and a title may have a number in it, such as
    // a date, unless it has the width of a row.
    const bool is_header = &line + 1 == &*sure;
    if (!is_header && trimmed(line.text) == "\"\"") return false;
    const Fields fields = fields_of(line.text, separator_);
    return !could_be_words(line.text) ||
           (has_number(fields) && (is_header || filled_width(fields) == width));
  });
  return first - lines.begin();
}

/// For a file without rows, whose table should still get the type that the header implies.
void TextTable::take_shape_from(const Line& header) {
  header_ = fields_of(header.text, separator_);
  has_names_ = filled_width(header_) > 1;
  if (!has_names_) return;
  width_ = filled_width(header_);
  name_lines_.push_back(header_);
}

void TextTable::read_header(const Line& header, const Fields& first_row) {
  header_ = fields_of(header.text, separator_ != 0 ? separator_ : kOneField);
  // Between blanks, the empty name of an index cannot be seen: pandas indents such a header, and R
  // quotes its names.
  if (separator_ == kBlanks && header_.size() + 1 == width_ &&
      (header.text.substr(0, 1) == " " || header.text.substr(0, 1) == "\"")) {
    header_.insert(header_.begin(), "");
  }
  const std::size_t names = filled_width(header_);
  if (separator_ == kBlanks) {
    has_names_ = names == width_;
    return;
  }
  if (names < 2 && width_ > 1) return;  // a title
  has_names_ = header_.size() >= width_ && names <= first_row.size();
  if (has_names_) {
    width_ = std::max(width_, names);
  } else if (options_.header_line == 0) {
    fail("line ", first_row_.number, ": ", excerpt(first_row_.text), " has ", width_,
         " fields, but the header on line ", header.number, " has ", names,
         "; if that line is a title, give ", options_.option_prefix, "header ", header.number);
  }
}

void TextTable::collect_names(Line line) {
  while (line.advance() && line.number < first_row_.number) {
    std::string_view text = line.text;
    char separator = separator_ != 0 ? separator_ : kOneField;
    if (is_comment(text)) {  // np.savetxt writes its header as a comment, with any separator
      text = trimmed(text).substr(1);
      separator = separator_of(text, 0);
    }
    if (Fields names = fields_of(text, separator); filled_width(names) == width_) {
      name_lines_.push_back(std::move(names));
    }
  }
  if (has_names_) name_lines_.push_back(header_);  // the loop misses one that has empty names
}

}  // namespace keylink::cli
