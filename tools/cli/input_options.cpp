#include "input_options.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <limits>
#include <set>

#include "dtype.hpp"

namespace keylink::cli {
namespace {

/// An option whose value is a punctuation mark, a blank, or one of their `names`.
char character_option(const Arguments& arguments, const std::string& name,
                      std::initializer_list<std::pair<const char*, char>> names, char fallback) {
  const std::string value = arguments.text(name, "");
  for (const auto& [word, character] : names) {
    if (value == std::string(1, character)) return character;
  }
  return arguments.choice<char>(name, names, fallback);
}

/// Prints a note once, though keys and values may come from two readings of one file.
void print_note(const std::string& note) {
  static std::set<std::string> printed;
  if (printed.insert(note).second) std::cerr << "keylink: " << note << '\n';
}

}  // namespace

std::optional<keylink_dtype> type_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const auto type = parse_dtype(arguments.required(name));
  if (!type) {
    fail<UsageError>(name, " is ", excerpt(arguments.required(name)),
                     "; give a type such as uint64, int32[3], float32 or bytes12");
  }
  return type;
}

std::vector<Option> input_options(const std::string& prefix) {
  std::vector<Option> options{
      {"format", "npy|raw|text", "by default from the name: .npy, .bin or .raw, else text"},
      {"dtype", "TYPE", "of raw or text input, such as uint32, int128 or int32[3]"},
      {"columns", "LIST", "the columns to read, by name or from 1, such as 1-3 or source,target"},
      {"header", "N", "line N names the columns, and the data follow it"},
      {"separator", "NAME", "comma, semicolon, tab, space, bar or none; by default from the file"},
      {"decimal", "point|comma", "the decimal mark; by default from the file"}};
  for (Option& option : options) {
    if (prefix == kValuePrefix) option.help = "as --" + option.name;
    if (prefix == kValuePrefix && option.name == "columns") {
      option.help += "; without --values, they are columns of KEYS";
    }
    option.name = prefix + option.name;
  }
  return options;
}

bool has_input_options(const Arguments& arguments, const std::string& prefix) {
  const std::vector<Option> options = input_options(prefix);
  return std::any_of(options.begin(), options.end(),
                     [&](const Option& option) { return arguments.has(option.name); });
}

Source source_of(const Arguments& arguments, const std::string& path, const std::string& prefix,
                 const Source* same_file) {
  Source source = same_file != nullptr ? *same_file : Source{path, format_of(path), {}, {}};
  source.format = arguments.choice<FileFormat>(
      prefix + "format",
      {{"npy", FileFormat::npy}, {"raw", FileFormat::raw}, {"text", FileFormat::text}},
      source.format);
  // The type of a binary file is that of its whole rows, but in text each column has its own.
  if (source.format == FileFormat::text || arguments.has(prefix + "dtype")) {
    source.type = type_option(arguments, prefix + "dtype");
  }
  if (source.format == FileFormat::raw && !source.type) {
    fail<UsageError>(path, " is raw binary, so it needs ", prefix, "dtype");
  }

  ReadOptions& options = source.options;
  options.columns = arguments.text(prefix + "columns", "");
  options.excluded_columns.clear();
  if (arguments.has(prefix + "columns") && options.columns.empty()) {
    fail<UsageError>(prefix, "columns needs a value");
  }
  for (const char* name : {"header", "separator", "decimal"}) {
    if (source.format != FileFormat::text && arguments.has(prefix + name)) {
      fail<UsageError>(prefix, name, " is for text, which ", source.name(), " is not");
    }
  }
  if (arguments.has(prefix + "header")) {
    options.header_line =
        arguments.number(prefix + "header", std::numeric_limits<std::int32_t>::max());
  }
  options.separator = character_option(arguments, prefix + "separator",
                                       {{"comma", ','},
                                        {"semicolon", ';'},
                                        {"tab", '\t'},
                                        {"space", kBlanks},
                                        {"bar", '|'},
                                        {"none", kOneField}},
                                       options.separator);
  options.decimal_mark = character_option(arguments, prefix + "decimal",
                                          {{"point", '.'}, {"comma", ','}}, options.decimal_mark);
  options.are_values = prefix == kValuePrefix;
  options.is_named_csv = std::filesystem::path(path).extension() == ".csv";
  options.option_prefix = prefix;
  options.progress = arguments.progress("reading " + path);
  options.note = [name = source.name()](const std::string& note) {
    print_note(name + ": " + note);
  };
  return source;
}

}  // namespace keylink::cli
