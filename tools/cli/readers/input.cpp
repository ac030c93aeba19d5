#include "input.hpp"

#include <filesystem>
#include <utility>

#include "columns.hpp"
#include "dtype.hpp"
#include "errors.hpp"
#include "scan.hpp"
#include "signatures.hpp"

namespace keylink::cli {
namespace {

constexpr std::size_t kBytesCheckedForText = 1024;

Items read_raw(std::string_view file, keylink_dtype type) {
  if (file.size() % item_bytes(type) != 0) {
    fail("its ", file.size(), " bytes are not a whole number of ", type_name(type), " items of ",
         item_bytes(type), " bytes");
  }
  return {type, file, {}};
}

/// Throws for a binary file that was taken for text, which would otherwise fail on some odd byte.
void check_is_text(std::string_view file, const std::string& prefix) {
  if (take(file, "\x93NUMPY")) fail("it is a .npy file; give ", prefix, "format npy");
  // UTF-32's byte order mark is UTF-16's and two zeros.
  const bool is_utf16 = (take(file, "\xff\xfe") || take(file, "\xfe\xff")) &&
                        file.substr(0, 2) != std::string_view("\0\0", 2);
  if (!is_utf16 && file.substr(0, kBytesCheckedForText).find('\0') != std::string_view::npos) {
    fail(
        "it has zero bytes, so it is not UTF-8 text; save text as UTF-8, or for packed numbers "
        "give ",
        prefix, "format raw and ", prefix, "dtype");
  }
}

Items read_items(std::string_view file, const Source& source) {
  const ReadOptions& options = source.options;
  // Raw numbers may begin with any bytes, a magic number's too.
  if (source.format != FileFormat::raw) refuse_foreign_format(file);
  if (source.format == FileFormat::text) {
    check_is_text(file, options.option_prefix);
    return read_text(file, source.type, options);
  }
  Items items =
      source.format == FileFormat::raw ? read_raw(file, source.type.value()) : read_npy(file);
  if (source.type && type_name(*source.type) != type_name(items.type)) {
    fail("it holds ", type_name(items.type), ", not ", type_name(*source.type));
  }
  if (options.columns.empty() && options.excluded_columns.empty()) return items;
  return copy_columns(items, choose_columns(options, 0, width_of(items.type), {}));
}

}  // namespace

FileFormat format_of(const std::string& path) {
  const auto extension = std::filesystem::path(path).extension();
  if (extension == ".npy") return FileFormat::npy;
  return extension == ".bin" || extension == ".raw" ? FileFormat::raw : FileFormat::text;
}

Input read_input(const Source& source, const File* opened) {
  try {
    File file = opened != nullptr ? *opened : File(source.path);
    Items items = read_items(file.bytes(), source);
    return {source, std::move(file), std::move(items)};
  } catch (const InputError& error) {
    fail(source.name(), ": ", error.what());
  }
}

}  // namespace keylink::cli
