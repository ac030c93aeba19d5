// The boundary of the C API: exceptions become a status and a message.
#pragma once

#include <algorithm>
#include <cstring>
#include <sstream>
#include <string>

#include <keylink/error.hpp>

namespace keylink::host {

// These parts of a message also become fields of `keylink_error`.

/// The position of an item in the caller's array.
struct AtPosition {
  std::uint64_t index;
};
/// A key, as from `key_text`.
struct KeyText {
  std::string text;
};
/// An `errno`, which reads as `text` or else as the system describes it.
struct OsError {
  int number;
  const char* text = nullptr;
};

/// A part of a message that reads differently where positions count from 1.
struct ByOrigin {
  std::string from_zero, from_one;
};

/// A failure's message and fields, collected from its parts.
struct Failure {
  ByOrigin message;
  std::int64_t positions[2] = {-1, -1};
  std::string key;
  int os_error = 0;

  void add(AtPosition position);
  void add(const KeyText& part);
  void add(OsError error);
  void add(const ByOrigin& part);
  template <class Part>
  void add(const Part& part) {
    std::ostringstream text;
    text << part;
    add(ByOrigin{text.str(), text.str()});
  }
};

[[noreturn]] void throw_failure(keylink_status status, const Failure& failure);

/// Throws an `Error` whose message is `parts`, joined.
template <class... Parts>
[[noreturn]] void fail(keylink_status status, const Parts&... parts) {
  Failure failure;
  (failure.add(parts), ...);
  throw_failure(status, failure);
}

/// Records the exception being handled for `keylink_last_error`.
keylink_status record_current_exception() noexcept;

/// Runs the body of a C function.
template <class Body>
keylink_status guard(const Body& body) noexcept {
  try {
    body();
    return KEYLINK_OK;
  } catch (...) {
    return record_current_exception();
  }
}

/// Runs a C function that makes a table.
template <class Table, class Make>
keylink_status create(Table** table, const Make& make) {
  return guard([&] {
    if (table == nullptr) fail(KEYLINK_INVALID_ARGUMENT, "the pointer for the new table is NULL");
    *table = new Table(make());
  });
}

inline void check_size(std::size_t size, const char* name) {
  if (size < sizeof size)
    fail(KEYLINK_INVALID_ARGUMENT, name, ".size is ", size, "; set it to the struct's size");
}

template <class T>
T& required(T* argument, const char* name) {
  if (argument == nullptr) fail(KEYLINK_INVALID_ARGUMENT, name, " is NULL");
  return *argument;
}

/// Writes as much of a struct that begins with its size as the caller's version has.
template <class Sized>
void write_sized(Sized all, Sized* to, const char* name) {
  all.size = required(to, name).size;
  check_size(all.size, name);
  std::memset(to, 0, all.size);
  std::memcpy(to, &all, std::min(all.size, sizeof all));
}

/// Reads a struct that begins with its size. Fields that the caller's version lacks are zero, as
/// all are for NULL. Fields that this version lacks must be zero.
template <class Sized>
Sized read_sized(const Sized* from, const char* name) {
  Sized copy{};
  if (from == nullptr) return copy;
  check_size(from->size, name);
  const auto* bytes = reinterpret_cast<const char*>(from);
  const std::size_t known = std::min(from->size, sizeof copy);
  if (std::any_of(bytes + known, bytes + from->size, [](char byte) { return byte != 0; })) {
    fail(KEYLINK_INVALID_ARGUMENT, name, " sets a field that KeyLink " KEYLINK_VERSION " lacks");
  }
  std::memcpy(&copy, from, known);
  return copy;
}

}  // namespace keylink::host
