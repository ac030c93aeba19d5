#include <algorithm>

#include "dtype.hpp"
#include "errors.hpp"
#include "integer.hpp"
#include "readers.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

/// Calls `visit(text, line)` for each line that is not blank, and adds the line to its errors.
template <class Visit>
void for_each_entry(std::string_view file, const Visit& visit) {
  if (take(file, "\xff\xfe") || take(file, "\xfe\xff")) {
    fail("line 1: the text is UTF-16; save it as UTF-8");
  }
  take(file, "\xef\xbb\xbf");
  for (std::size_t line = 1; !file.empty(); ++line) {
    const auto* end =
        std::find_if(file.begin(), file.end(), [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view entry = file.substr(0, end - file.begin());
    file.remove_prefix(entry.size());
    take(file, "\r");
    take(file, "\n");
    try {
      if (const std::string_view text = trimmed(entry); !text.empty()) visit(text, line);
    } catch (const InputError& error) {
      fail("line ", line, ": ", error.what());
    }
  }
}

/// What a first pass learns.
struct Survey {
  std::size_t count = 0;
  bool negative = false;
  bool fits_int64 = true;
  bool fits_uint64 = true;

  void add(Integer value) {
    ++count;
    negative = negative || value.negative;
    fits_int64 = fits_int64 && value.fits(dtype_of<std::int64_t>());
    fits_uint64 = fits_uint64 && value.fits(dtype_of<std::uint64_t>());
  }
  keylink_dtype type() const {
    if (negative) return fits_int64 ? dtype_of<std::int64_t>() : dtype_of<__int128_t>();
    return fits_uint64 ? dtype_of<std::uint64_t>() : dtype_of<__uint128_t>();
  }
};

}  // namespace

Items read_text(std::string_view file, std::optional<keylink_dtype> type,
                const Progress& progress) {
  if (type && (!holds_integers(*type) || type->lanes != 0)) {
    fail("text has one integer a line, so it cannot hold ", type_name(*type), "; use .npy or raw");
  }
  const auto report = [&](int pass, std::string_view entry, std::size_t index) {
    const auto size = static_cast<std::int64_t>(file.size());
    if (progress && index % (1 << 20) == 0) {
      progress(pass * size + (entry.data() - file.data()), 2 * size);
    }
  };
  Survey survey;
  for_each_entry(file, [&](std::string_view entry, std::size_t /*line*/) {
    report(0, entry, survey.count);
    survey.add(Integer::parse(entry));
  });

  Items items{type.value_or(survey.type()), {}, {}};
  items.copy.resize(survey.count * items.type.bytes);
  std::size_t index = 0;
  for_each_entry(file, [&](std::string_view entry, std::size_t /*line*/) {
    report(1, entry, index);
    const Integer value = Integer::parse(entry);
    if (!value.fits(items.type)) {
      fail(value.text(), " does not fit in ", type_name(items.type),
           type ? "" : ", which the negative numbers in the file need");
    }
    if (index == survey.count) fail("the file changed while it was read");
    value.store(&items.copy[index++ * items.type.bytes], items.type);
  });
  return items;
}

std::size_t line_of(std::string_view file, std::size_t position) {
  std::size_t index = 0;
  std::size_t found = 0;
  for_each_entry(file, [&](std::string_view /*entry*/, std::size_t line) {
    if (index++ == position) found = line;
  });
  return found;
}

}  // namespace keylink::cli
