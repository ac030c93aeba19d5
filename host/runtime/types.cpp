#include "runtime/types.hpp"

#include <algorithm>
#include <iomanip>

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

std::string integer_text(const void* bytes, keylink_dtype type) {
  u128 word{};
  std::memcpy(&word, bytes, type.bytes);
  const auto value = device::Integer::from_bytes(word, type.bytes, type.kind == KEYLINK_INT);
  auto magnitude = value.to<__uint128_t>();
  if (value.negative) magnitude = -magnitude;
  std::string text;
  do {
    text.insert(text.begin(), char('0' + int(magnitude % 10)));
    magnitude /= 10;
  } while (magnitude != 0);
  return value.negative ? "-" + text : text;
}

}  // namespace

void check_type(keylink_dtype type, const char* what) {
  if ((type.kind < KEYLINK_UINT || type.kind > KEYLINK_BYTES) && !is_time(type)) {
    fail(KEYLINK_TYPE_ERROR, what, " have a type of unknown kind ", int{type.kind});
  }
  if (type.bytes == 0 || item_bytes(type) > kMaxItemBytes) {
    fail(KEYLINK_TYPE_ERROR, what, " have ", item_bytes(type), " bytes each; an item has 1 to ",
         kMaxItemBytes);
  }
  const bool integers = type.kind == KEYLINK_INT || type.kind == KEYLINK_UINT;
  if (integers && (type.bytes > 16 || (type.bytes & (type.bytes - 1)) != 0)) {
    fail(KEYLINK_TYPE_ERROR, what, " are integers of ", type.bytes,
         " bytes; integers have 1, 2, 4, 8 or 16");
  }
  if (is_time(type) && type.bytes != 8)
    fail(KEYLINK_TYPE_ERROR, what, " are times of ", type.bytes, " bytes; times have 8");
  if (type.big_endian != 0 && is_plain(type)) {
    fail(KEYLINK_TYPE_ERROR, what, " are plain bytes, which cannot be big-endian");
  }
}

void check_key_type(keylink_dtype type, const char* what) {
  check_type(type, what);
  if (!is_integer(type) && !is_row(type)) {
    fail(KEYLINK_TYPE_ERROR, what, " are ", type_name(type), ", but must be integers or rows",
         type.kind == KEYLINK_BOOL ? "" : ": floats are refused, as rounding would decide a match");
  }
}

void check_position_type(keylink_dtype type, u64 count, const char* what) {
  if (!is_integer(type) || (type.bytes != 4 && type.bytes != 8)) {
    fail(KEYLINK_TYPE_ERROR, what, " are ", type_name(type),
         ", but must be 32- or 64-bit integers");
  }
  if (type.bytes == 4 && count > (type.kind == KEYLINK_INT ? u64{1} << 31 : device::ones(32))) {
    fail(KEYLINK_TYPE_ERROR, what, " are ", type_name(type), ", which cannot number ", count,
         " keys; use int64");
  }
}

void check_flag_type(keylink_dtype type, const char* what) {
  if (item_bytes(type) != 1)
    fail(KEYLINK_TYPE_ERROR, what, " are ", type_name(type), ", but must have one byte each");
}

std::string key_text(const void* key, keylink_dtype type) {
  if (is_integer(type)) return integer_text(key, type);
  constexpr u32 kMostShown = 32;
  const bool integers = type.kind == KEYLINK_INT || type.kind == KEYLINK_UINT;
  const u32 parts = integers ? type.lanes : u32(item_bytes(type));
  const auto* bytes = static_cast<const u8*>(key);
  std::ostringstream text;
  text << (integers ? "(" : "(bytes") << std::hex << std::setfill('0');
  for (u64 part = 0; part < std::min(parts, kMostShown); ++part) {
    if (integers) {
      text << (part == 0 ? "" : ", ") << integer_text(bytes + part * type.bytes, type);
    } else {
      text << ' ' << std::setw(2) << int{bytes[part]};
    }
  }
  text << (parts > kMostShown ? " ...)" : ")");
  return text.str();
}

}  // namespace keylink::host
