// From a file's bytes to items. Each reader throws an `InputError` that names the cause.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keylink/dtype.hpp>

namespace keylink::cli {

/// Packed items: in the file itself where they lie packed there, else in a copy.
struct Items {
  keylink_dtype type{};
  std::string_view in_file;
  std::vector<char> copy;

  std::string_view bytes() const {
    return copy.empty() ? in_file : std::string_view(copy.data(), copy.size());
  }
  std::size_t count() const { return bytes().size() / item_bytes(type); }
  keylink_array array() const {
    return {const_cast<char*>(bytes().data()),
            static_cast<std::int64_t>(count()),
            static_cast<std::int64_t>(item_bytes(type)),
            type,
            {KEYLINK_DEVICE_CPU, 0}};
  }
};

using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

/// How to read a file. What is left at zero or empty is taken from the file.
struct ReadOptions {
  std::string columns;           ///< those to read, such as "1-3" or "source,target"
  std::string excluded_columns;  ///< those to leave out when `columns` is empty

  // The rest apply only to text.
  char separator = 0;  ///< a character, `kBlanks` or `kOneField`
  char decimal_mark = 0;
  std::size_t header_line = 0;     ///< the line that names the columns, counted from 1
  std::size_t expected_width = 0;  ///< the number of columns that a table's keys have
  bool are_values = false;  ///< values may be floats or booleans, where keys must be integers
  bool is_named_csv = false;

  std::string option_prefix = "--";  ///< for the options that messages suggest
  Progress progress = [](std::int64_t, std::int64_t) {};
  /// Gets what the user should know about how the file was understood.
  std::function<void(const std::string&)> note = [](const std::string&) {};
};

/// As a separator: any run of spaces and tabs.
constexpr char kBlanks = ' ';
/// As a separator: none, since no line holds this character.
constexpr char kOneField = '\n';

Items read_npy(std::string_view file);

/// One item a line: a number, or a row of them. With no `type`, integers get 64 bits, or 128 if
/// they need them, and a sign if one is negative.
Items read_text(std::string_view file, std::optional<keylink_dtype> type,
                const ReadOptions& options = {});

/// The line, counted from 1, of the item at `position` in a text that `read_text` accepts.
std::size_t line_of(std::string_view file, std::size_t position, const ReadOptions& options);

}  // namespace keylink::cli
