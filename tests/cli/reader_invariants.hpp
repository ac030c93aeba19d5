// What must hold for the readers on any bytes at all.
#pragma once

#include <string>
#include <string_view>

#include "errors.hpp"
#include "integer.hpp"
#include "readers.hpp"

/// Text is refused, or gives integers that read the same when printed again.
inline bool text_is_read_faithfully(std::string_view file) {
  namespace cli = keylink::cli;
  cli::Items items;
  try {
    items = cli::read_text(file, std::nullopt);
  } catch (const cli::InputError& error) {
    return std::string_view(error.what()).substr(0, 5) == "line ";
  }
  std::string printed;
  for (std::size_t at = 0; at < items.copy.size(); at += items.type.bytes) {
    const bool ends_row = (at + items.type.bytes) % keylink::item_bytes(items.type) == 0;
    printed += cli::Integer::load(&items.copy[at], items.type).text() + (ends_row ? "\n" : ";");
  }
  const cli::Items again = cli::read_text(printed, std::nullopt);
  return again.copy == items.copy && again.count() == items.count();
}

/// Text that is read as values is refused, or gives whole items, each of which has a line.
inline bool values_are_whole_items(std::string_view file) {
  namespace cli = keylink::cli;
  cli::ReadOptions options;
  options.are_values = true;
  try {
    const cli::Items items = cli::read_text(file, std::nullopt, options);
    const std::size_t count = items.count();
    return count * keylink::item_bytes(items.type) == items.copy.size() &&
           (count == 0 || cli::line_of(file, count - 1, options) >= count);
  } catch (const cli::InputError& error) {
    return std::string_view(error.what()).substr(0, 5) == "line ";
  }
}

/// A .npy file is refused, or gives whole items that it really has.
inline bool npy_is_read_faithfully(std::string_view file) {
  try {
    const keylink::cli::Items items = keylink::cli::read_npy(file);
    const std::size_t bytes = items.count() * keylink::item_bytes(items.type);
    return bytes == items.bytes().size() && bytes < file.size() &&
           (!items.copy.empty() || items.bytes() == file.substr(file.size() - bytes));
  } catch (const keylink::cli::InputError&) {
    return true;
  }
}
