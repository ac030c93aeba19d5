// The device headers and the bitcode that the library carries.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace keylink::lto {

using Files = std::map<std::string, std::string_view>;

/// The contents for each name, such as "keylink/device/views.hpp". Written by embed.cmake.
const Files& embedded_files();

/// An embedded header, with the text of the headers that it includes in place of their #include.
std::string self_contained(const std::string& name);

}  // namespace keylink::lto
