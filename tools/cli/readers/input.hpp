// A file of keys, values or queries.
#pragma once

#include <optional>
#include <string>

#include "file.hpp"
#include "readers.hpp"

namespace keylink::cli {

enum class FileFormat { npy, raw, text };

/// .npy is itself, .bin and .raw are raw, and all else is text.
FileFormat format_of(const std::string& path);

struct Input {
  std::string name;  // for messages
  FileFormat format;
  File file;
  Items items;
};

/// Raw files need a `type`. Errors name the file.
Input read_input(const std::string& path, FileFormat format, std::optional<keylink_dtype> type,
                 const Progress& progress);

}  // namespace keylink::cli
