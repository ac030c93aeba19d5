#include "input.hpp"

#include <filesystem>
#include <utility>

#include "dtype.hpp"
#include "errors.hpp"

namespace keylink::cli {
namespace {

Items read_raw(std::string_view file, keylink_dtype type) {
  if (file.size() % item_bytes(type) != 0) {
    fail("its ", file.size(), " bytes are not a whole number of ", type_name(type), " items of ",
         item_bytes(type), " bytes");
  }
  return {type, file, {}};
}

Items read_items(std::string_view file, FileFormat format, std::optional<keylink_dtype> type,
                 const Progress& progress) {
  if (format == FileFormat::raw) return read_raw(file, type.value());
  if (format == FileFormat::text) return read_text(file, type, progress);
  Items items = read_npy(file);
  if (type && type_name(*type) != type_name(items.type)) {
    fail("it holds ", type_name(items.type), ", not ", type_name(*type));
  }
  return items;
}

}  // namespace

FileFormat format_of(const std::string& path) {
  const auto extension = std::filesystem::path(path).extension();
  if (extension == ".npy") return FileFormat::npy;
  return extension == ".bin" || extension == ".raw" ? FileFormat::raw : FileFormat::text;
}

Input read_input(const std::string& path, FileFormat format, std::optional<keylink_dtype> type,
                 const Progress& progress) {
  const std::string name = path == "-" ? "standard input" : path;
  try {
    File file(path);
    Items items = read_items(file.bytes(), format, type, progress);
    return {name, format, std::move(file), std::move(items)};
  } catch (const InputError& error) {
    fail(name, ": ", error.what());
  }
}

}  // namespace keylink::cli
