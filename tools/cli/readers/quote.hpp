// Users' text, made safe to print.
#pragma once

#include <string>
#include <string_view>

namespace keylink::cli {

/// Two digits for each byte.
std::string hex(std::string_view bytes);

/// For a message: quoted and shortened, with all but printable ASCII escaped.
std::string excerpt(std::string_view text);

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace keylink::cli
