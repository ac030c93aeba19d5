// Where the tests find their files. They run from the root of the source tree.
#pragma once

#include <filesystem>

namespace release {

namespace fs = std::filesystem;

inline fs::path frozen(const char* name) { return fs::path("tests/data/release-0.1.0") / name; }

/// Files of the build are named relative to the program, so that the build folder may move.
inline fs::path beside_program(const char* relative) {
  return fs::canonical("/proc/self/exe").parent_path() / relative;
}

}  // namespace release
