// Cutting text into lines, and a line into fields.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "scan.hpp"

namespace keylink::cli {

using Fields = std::vector<std::string_view>;

/// A place in a text: one line, and all that follows it.
struct Line {
  std::string_view rest;
  std::string_view text{};  ///< without its line ending
  std::size_t number = 0;   ///< counted from 1

  /// Moves to the next line, if there is one. A line ends with LF, CR LF or CR.
  bool advance() {
    if (rest.empty()) return false;
    const auto* end =
        std::find_if(rest.begin(), rest.end(), [](char c) { return c == '\n' || c == '\r'; });
    text = rest.substr(0, end - rest.begin());
    rest.remove_prefix(text.size());
    take(rest, "\r");
    take(rest, "\n");
    ++number;
    return true;
  }
};

/// Whether the line is blank, or has only separators and empty quotes, as a spreadsheet's empty
/// row does.
bool is_empty_row(std::string_view line);

bool is_comment(std::string_view line);

/// The character that separates the line's fields, `kBlanks`, or 0 if it has just one field.
char separator_of(std::string_view line, char decimal_mark);

/// Replaces `fields` with those of the line, without their padding, their quotes or a comment
/// after them. Returns false if a double quote is left open.
bool split(std::string_view line, char separator, Fields& fields);

/// The number of fields up to the last that is not empty.
std::size_t filled_width(const Fields& fields);

}  // namespace keylink::cli
