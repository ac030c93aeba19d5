// The options that say how to read a file. They come twice: as --format and so on for keys and
// queries, and with the prefix "--values-" for values.
#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "input.hpp"

namespace keylink::cli {

constexpr const char* kKeyPrefix = "--";
constexpr const char* kValuePrefix = "--values-";

std::vector<Option> input_options(const std::string& prefix);

/// The type that an option such as --dtype names, if it is given.
std::optional<keylink_dtype> type_option(const Arguments& arguments, const std::string& name);

/// Whether any of the input options is given.
bool has_input_options(const Arguments& arguments, const std::string& prefix);

/// How the options say to read the file at `path`. If `same_file` describes that file already, it
/// supplies whatever they leave open about the file as a whole.
Source source_of(const Arguments& arguments, const std::string& path, const std::string& prefix,
                 const Source* same_file = nullptr);

}  // namespace keylink::cli
