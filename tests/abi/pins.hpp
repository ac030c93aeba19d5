// Compiled programs, emitted code and saved tables depend on whatever is pinned in this folder. A
// release may add to it, but never change it.
#pragma once

#include <cstddef>
#include <type_traits>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PIN_SIZE(Struct, bytes) static_assert(sizeof(Struct) == (bytes))
#define PIN_FIELD(Struct, offset, name, ...)          \
  static_assert(offsetof(Struct, name) == (offset) && \
                std::is_same_v<decltype(Struct::name), __VA_ARGS__>)
#define PIN_FUNCTION(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>)
#define PIN_VALUE(name, value) static_assert(static_cast<long long>(name) == (value))
// NOLINTEND(bugprone-macro-parentheses)
