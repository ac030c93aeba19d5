// A file of keys, values or queries.
#pragma once

#include <optional>
#include <string>

#include "file.hpp"
#include "readers.hpp"

namespace keylink::cli {

enum class FileFormat { npy, raw, text };

/// The format that a file's name suggests: npy for .npy, raw for .bin and .raw, and else text.
FileFormat format_of(const std::string& path);

/// A file, and how to read it.
struct Source {
  std::string path;
  FileFormat format;
  std::optional<keylink_dtype> type;  ///< raw files need one
  ReadOptions options;

  /// For messages.
  std::string name() const { return path == "-" ? "standard input" : path; }
};

struct Input {
  Source source;
  File file;
  Items items;
};

/// Errors name the file. A pipe can be read only once, so a file that is `opened` can be passed in.
Input read_input(const Source& source, const File* opened = nullptr);

}  // namespace keylink::cli
