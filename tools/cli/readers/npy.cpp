// NumPy's .npy format, versions 1 to 3: a magic string, a version, the length of a header, the
// header as a Python dict, and the data.
#include <array>
#include <cstring>
#include <utility>

#include "dtype.hpp"
#include "errors.hpp"
#include "quote.hpp"
#include "readers.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

struct Header {
  std::optional<keylink_dtype> type;
  std::optional<bool> fortran_order;
  std::optional<std::vector<std::uint64_t>> shape;
};

constexpr std::array<std::pair<std::string_view, std::uint8_t>, 7> kKinds{{{"u", KEYLINK_UINT},
                                                                           {"i", KEYLINK_INT},
                                                                           {"f", KEYLINK_FLOAT},
                                                                           {"c", KEYLINK_COMPLEX},
                                                                           {"b", KEYLINK_BOOL},
                                                                           {"S", KEYLINK_BYTES},
                                                                           {"V", KEYLINK_BYTES}}};

/// The type that a header's `descr`, such as "<u8", describes.
keylink_dtype type_of(std::string_view descr) {
  std::string_view rest = descr;
  keylink_dtype type{};
  const bool big_endian = take(rest, ">");
  const bool ordered = big_endian || take(rest, "<") || take(rest, "|") || take(rest, "=");
  for (const auto& [letter, kind] : kKinds) {
    if (type.kind == 0 && take(rest, letter)) type.kind = kind;
  }
  type.bytes = take_number<std::uint32_t>(rest).value_or(0);
  if (!ordered || type.kind == 0 || !rest.empty() || !is_valid(type)) {
    fail("its dtype ", excerpt(descr), " is not supported; use numbers or fixed-width bytes");
  }
  type.big_endian = big_endian && type.bytes > 1 && type.kind != KEYLINK_BYTES ? 1 : 0;
  return type;
}

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : text_(text) {}

  Header parse() {
    Header header;
    expect("{");
    items_until("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        if (accept("[")) fail("it has a structured dtype; save a 2-D array, or view it as bytes");
        header.type = type_of(string());
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!*header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = shape();
      } else {
        fail("its header has the unknown key ", excerpt(key));
      }
    });
    if (!trimmed(text_).empty()) malformed();
    if (!header.type || !header.fortran_order || !header.shape) {
      fail("its header lacks descr, fortran_order or shape");
    }
    return header;
  }

 private:
  [[noreturn]] void malformed() const { fail("its header is malformed at ", excerpt(text_)); }

  bool accept(std::string_view token) {
    text_ = trimmed(text_);
    return take(text_, token);
  }
  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  template <class ReadItem>
  void items_until(std::string_view close, const ReadItem& read_item) {
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    if (accept("\"")) return take_until(text_, '"');
    expect("'");
    return take_until(text_, '\'');
  }

  std::vector<std::uint64_t> shape() {
    std::vector<std::uint64_t> extents;
    expect("(");
    items_until(")", [&] {
      const auto extent = take_number<std::uint64_t>(text_);
      if (!extent) malformed();
      take(text_, "L");  // Python 2 wrote long integers with this suffix
      extents.push_back(*extent);
    });
    return extents;
  }

  std::string_view text_;
};

std::string_view take_bytes(std::string_view& file, std::size_t count) {
  if (file.size() < count) fail("it is truncated in its header");
  const std::string_view bytes = file.substr(0, count);
  file.remove_prefix(count);
  return bytes;
}

Header take_header(std::string_view& file) {
  if (!take(file, "\x93NUMPY")) fail("it is not a .npy file: it begins with ", excerpt(file));
  const int version = static_cast<unsigned char>(take_bytes(file, 2)[0]);
  if (version < 1 || version > 3) fail("it has .npy version ", version, "; 1 to 3 are supported");
  const std::string_view field = take_bytes(file, version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  return HeaderParser(take_bytes(file, length)).parse();
}

/// Transposes an array that is in Fortran order.
std::vector<char> rows_from_columns(std::string_view data, keylink_dtype type) {
  std::vector<char> rows(data.size());
  const std::size_t count = data.size() / item_bytes(type);
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t lane = 0; lane < type.lanes; ++lane) {
      std::memcpy(&rows[(row * type.lanes + lane) * type.bytes],
                  &data[(lane * count + row) * type.bytes], type.bytes);
    }
  }
  return rows;
}

}  // namespace

Items read_npy(std::string_view file) {
  const Header header = take_header(file);
  const std::vector<std::uint64_t>& shape = *header.shape;
  if (shape.empty() || shape.size() > 2) {
    fail("it has ", shape.size(), " dimensions; give 1, or 2 for rows");
  }
  keylink_dtype type = *header.type;
  if (shape.size() == 2) type.lanes = lanes_for(shape[1]);
  const __uint128_t promised = __uint128_t{shape[0]} * item_bytes(type);
  if (promised != file.size()) {
    fail(promised > file.size() ? "it is truncated" : "it is too long", ": the header promises ",
         shape[0], " items of ", item_bytes(type), " bytes, but ", file.size(), " bytes follow");
  }
  if (*header.fortran_order && type.lanes > 1) return {type, {}, rows_from_columns(file, type)};
  return {type, file, {}};
}

}  // namespace keylink::cli
