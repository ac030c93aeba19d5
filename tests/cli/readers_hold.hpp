// What must hold for the readers on any bytes at all.
#pragma once

#include <string>
#include <string_view>

#include "errors.hpp"
#include "integer.hpp"
#include "readers.hpp"

/// Text is refused, or gives integers that read the same when printed again.
inline bool text_holds(std::string_view file) {
  namespace cli = keylink::cli;
  cli::Items items;
  try {
    items = cli::read_text(file, std::nullopt);
  } catch (const cli::InputError& error) {
    return std::string_view(error.what()).substr(0, 5) == "line ";
  }
  std::string printed;
  for (std::size_t at = 0; at < items.copy.size(); at += items.type.bytes) {
    printed += cli::Integer::load(&items.copy[at], items.type).text() + "\n";
  }
  return cli::read_text(printed, std::nullopt).copy == items.copy;
}

/// A .npy file is refused, or gives whole items that it really has.
inline bool npy_holds(std::string_view file) {
  try {
    const keylink::cli::Items items = keylink::cli::read_npy(file);
    const std::size_t bytes = items.count() * keylink::item_bytes(items.type);
    return bytes == items.bytes().size() && bytes < file.size() &&
           (!items.copy.empty() || items.bytes() == file.substr(file.size() - bytes));
  } catch (const keylink::cli::InputError&) {
    return true;
  }
}
