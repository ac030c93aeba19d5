// From a file's bytes to items. Each reader throws an `InputError` that names the cause.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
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

Items read_npy(std::string_view file);

/// One integer a line. With no `type`, they get 64 bits, or 128 if they need them, and a sign if
/// one is negative.
Items read_text(std::string_view file, std::optional<keylink_dtype> type,
                const Progress& progress = {});

/// The line, counted from 1, of the integer at `position` in a text that `read_text` accepts.
std::size_t line_of(std::string_view file, std::size_t position);

}  // namespace keylink::cli
