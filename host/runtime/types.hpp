// The rules on item types, and their names for messages.
#pragma once

#include <string>

#include <keylink/dtype.hpp>
#include <keylink/type_name.hpp>

#include "runtime/words.hpp"

namespace keylink::host {

/// The widest key or value.
constexpr u64 kMaxItemBytes = 1 << 16;

constexpr keylink_dtype kPositionType{KEYLINK_INT, 0, 0, 8};

constexpr bool is_integer(keylink_dtype type) {
  return type.lanes == 0 && (type.kind == KEYLINK_INT || type.kind == KEYLINK_UINT);
}
constexpr bool is_row(keylink_dtype type) { return type.lanes != 0 || is_plain(type); }

constexpr keylink_dtype native(keylink_dtype type) {
  type.big_endian = 0;
  return type;
}

/// The type as a table of at most this format records it.
constexpr keylink_dtype in_format(keylink_dtype type, std::int32_t format) {
  if (format < 2 && is_time(type)) type.kind = KEYLINK_BYTES;
  return type;
}

/// These throw unless `what` may have the type.
void check_type(keylink_dtype type, const char* what);
void check_key_type(keylink_dtype type, const char* what);
/// An output must hold -1 and each of `count` positions.
void check_position_type(keylink_dtype type, u64 count, const char* what);

/// Flags have one byte each.
void check_flag_type(keylink_dtype type, const char* what);

/// A key in native byte order, as users would write it.
std::string key_text(const void* key, keylink_dtype type);

}  // namespace keylink::host
