// Reading generated code and error messages.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <set>
#include <sstream>
#include <string>

#include <keylink/error.hpp>

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// The identifiers in `text` that begin with `prefix`, on lines that hold `marker`.
inline std::set<std::string> identifiers(const std::string& text, const std::string& prefix,
                                         const std::string& marker = "") {
  std::set<std::string> names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!has(line, marker)) continue;
    std::replace_if(
        line.begin(), line.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; },
        ' ');
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word.rfind(prefix, 0) == 0) names.insert(word);
    }
  }
  return names;
}

/// Checks that PTX has kernels that reach a table by `access`, with no call and no local memory.
inline void expect_inlined(const std::string& ptx, const char* access = "ld.global.nc") {
  EXPECT_TRUE(has(ptx, ".entry"));
  EXPECT_TRUE(has(ptx, access));
  EXPECT_EQ(identifiers(ptx, "call").count("call"), 0U);
  EXPECT_FALSE(has(ptx, ".local"));
}

template <class Call>
void expect_error(const Call& call, keylink_status status,
                  std::initializer_list<const char*> parts) {
  try {
    call();
    ADD_FAILURE() << "the call succeeded";
  } catch (const keylink::Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    for (const char* part : parts) EXPECT_TRUE(has(error.what(), part)) << error.what();
  }
}
