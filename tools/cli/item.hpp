#pragma once

#include <string>
#include <string_view>

#include <keylink/keylink.h>

namespace keylink::cli {

/// A key or value as JSON. Rows and complex numbers are lists. Bytes, and floats that C++ lacks,
/// are strings of hex digits; floats that are not finite are strings too.
std::string item_json(std::string_view bytes, keylink_dtype type);

}  // namespace keylink::cli
