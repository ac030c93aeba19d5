#include "quote.hpp"

namespace keylink::cli {
namespace {

/// The length of the UTF-8 character that begins `text`, or 0 if none does.
std::size_t character_bytes(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  unsigned code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (byte(i) >> 6 != 2) return 0;
    code = code << 6 | (byte(i) & 0x3fU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return overlong || surrogate || code > 0x10ffff ? 0 : length;
}

}  // namespace

std::string hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text.append({kDigits[byte / 16], kDigits[byte % 16]});
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMost = 48;
  std::string shown = "\"";
  for (const char c : text.substr(0, kMost)) {
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : "\\x" + hex({&c, 1});
  }
  return shown + (text.size() > kMost ? "...\"" : "\"");
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const std::size_t length = character_bytes(text);
    if (length == 0) {
      json += "\\ufffd";
    } else if (static_cast<unsigned char>(text[0]) < ' ') {
      json += "\\u00" + hex(text.substr(0, 1));
    } else {
      if (text[0] == '"' || text[0] == '\\') json += '\\';
      json += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return json + '"';
}

}  // namespace keylink::cli
