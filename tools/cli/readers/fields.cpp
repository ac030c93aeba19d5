#include "fields.hpp"

#include <algorithm>
#include <array>

#include "number.hpp"
#include "readers.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Removes blanks from both ends, and the invisible characters that pasting from a web page or
/// joining files leaves there: the no-break space, the zero-width space and the byte order mark.
std::string_view unpadded(std::string_view text) {
  constexpr std::array<std::string_view, 3> kInvisible{"\u00a0", "\u200b", "\ufeff"};
  for (std::size_t before = kNone; before != text.size();) {
    text = trimmed(text);
    if (text.empty() || (is_ascii(text.front()) && is_ascii(text.back()))) break;
    before = text.size();
    for (const std::string_view padding : kInvisible) {
      take(text, padding);
      take_suffix(text, padding);
    }
  }
  return text;
}

/// A comment may follow a number, after a blank. In "5 %" the sign is a unit, so it needs words.
std::string_view without_comment(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    quoted = quoted != (line[at] == '"');
    if ((line[at] != '#' && line[at] != '%') || quoted || at == 0 || !is_blank(line[at - 1])) {
      continue;
    }
    const std::string_view before = trimmed(line.substr(0, at));
    const std::string_view after = trimmed(line.substr(at + 1));
    const bool is_unit = line[at] == '%' && (after.empty() || !is_letter(after.front()));
    const std::string_view word = before.substr(before.find_last_of(" \t,;|") + 1);
    if (!is_unit && starts_like_number(word) && is_comment(line.substr(at))) return before;
  }
  return line;
}

/// Where the first field of `text` ends.
std::size_t field_end(std::string_view text, char separator) {
  const auto ends = [&](char c) { return separator == kBlanks ? is_blank(c) : c == separator; };
  return std::find_if(text.begin(), text.end(), ends) - text.begin();
}

/// Where the quote that begins `text` is closed. Inside, two quotes stand for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find(text[0], 1);
  while (at != kNone && at + 1 < text.size() && text[at + 1] == text[0]) {
    at = text.find(text[0], at + 2);
  }
  return at;
}

}  // namespace

bool is_empty_row(std::string_view line) {
  line = unpadded(line);
  // A lone "" is no empty row: it is how pandas writes a missing number in a single column.
  return line.find_first_not_of(" \t,;|\"") == kNone && line != "\"\"";
}

bool is_comment(std::string_view line) {
  line = unpadded(line);
  if (line.empty() || (line[0] != '#' && line[0] != '%')) return false;
  return !is_missing_value(line.substr(0, line.find_first_of(" \t,;|")));  // such as #N/A
}

char separator_of(std::string_view line, char decimal_mark) {
  line = unpadded(without_comment(line));
  // A comma may be part of a number, and a blank may be padding, so the others come first.
  constexpr std::string_view kByPriority = ";|\t, ";
  std::size_t best = kByPriority.size();
  // A file that has commas in both roles must quote its decimals.
  const bool commas_separate = decimal_mark != ',' || line.find('"') != kNone;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    quoted = quoted != (c == '"');
    const bool pads_comma = c == '\t' && line[at - 1] == ',';
    if (!quoted && !pads_comma && (c != ',' || commas_separate))
      best = std::min(best, kByPriority.find(c));
  }
  return best < kByPriority.size() ? kByPriority[best] : '\0';
}

bool split(std::string_view line, char separator, Fields& fields) {
  fields.clear();
  line = without_comment(line);
  if (separator == kBlanks) line = unpadded(line);
  const auto pads = [&](char c) { return is_blank(c) && (separator == kBlanks || c != separator); };
  for (bool closed = true;;) {
    while (!line.empty() && pads(line.front())) line.remove_prefix(1);
    std::size_t end = field_end(line, separator);
    std::string_view field = line.substr(0, end);
    // Exporters write ="123" to keep a spreadsheet from rounding a long number.
    const std::size_t open = line.substr(0, 2) == "=\"" ? 1 : 0;
    if (!line.empty() && (line[open] == '"' || line[open] == '\'')) {
      const std::size_t length = closing_quote(line.substr(open));
      if (length == kNone) {
        closed = closed && line[open] != '"';
      } else {
        const std::string_view after = line.substr(open + length + 1);
        const std::size_t gap = field_end(after, separator);
        if (unpadded(after.substr(0, gap)).empty()) {
          field = line.substr(open + 1, length - 1);
          end = line.size() - after.size() + gap;
        }
      }
    }
    fields.push_back(unpadded(field));
    if (end == line.size()) return closed;
    line.remove_prefix(end + 1);
  }
}

std::size_t filled_width(const Fields& fields) {
  std::size_t width = fields.size();
  while (width != 0 && fields[width - 1].empty()) --width;
  return width;
}

}  // namespace keylink::cli
