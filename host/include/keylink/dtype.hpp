// How C++ types are described to the library.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <keylink/keylink.h>
#include <keylink/device/integer.hpp>

namespace keylink {
namespace detail {

template <class T>
struct Described {
  static constexpr std::uint8_t kind() {
    if constexpr (std::is_same_v<T, bool>) {
      return KEYLINK_BOOL;
    } else if constexpr (device::kIsInteger<T>) {
      return device::kIsSigned<T> ? KEYLINK_INT : KEYLINK_UINT;
    } else {
      return std::is_floating_point_v<T> ? KEYLINK_FLOAT : KEYLINK_BYTES;
    }
  }
  static constexpr keylink_dtype kType{kind(), 0, 0, sizeof(T)};
};

template <class T>
struct Described<std::complex<T>> {
  static constexpr keylink_dtype kType{KEYLINK_COMPLEX, 0, 0, sizeof(std::complex<T>)};
};

template <class T, std::size_t N>
struct Described<std::array<T, N>> {
  static constexpr keylink_dtype kType =
      std::is_arithmetic_v<T> && N <= UINT16_MAX
          ? keylink_dtype{Described<T>::kType.kind, 0, std::uint16_t(N), sizeof(T)}
          : keylink_dtype{KEYLINK_BYTES, 0, 0, sizeof(std::array<T, N>)};
};

}  // namespace detail

template <class T>
constexpr keylink_dtype dtype_of() {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "KeyLink: keys and values must be trivially copyable");
  return detail::Described<std::remove_cv_t<T>>::kType;
}

constexpr std::size_t item_bytes(keylink_dtype type) {
  return std::size_t{type.bytes} * (type.lanes == 0 ? 1 : type.lanes);
}

/// Whether the type is a date's or a duration's, in some unit.
constexpr bool is_time(keylink_dtype type) {
  const auto is_from = [=](int first) {
    return type.kind >= first && type.kind < first + KEYLINK_TIME_UNITS;
  };
  return is_from(KEYLINK_DATE) || is_from(KEYLINK_DURATION);
}

/// Whether the library knows the items only as bytes.
constexpr bool is_plain(keylink_dtype type) { return type.kind == KEYLINK_BYTES || is_time(type); }

/// Whether items of one type can stand for the other. Plain bytes stand for any item of their size
/// that is not an integer, except that times must have one unit.
constexpr bool compatible(keylink_dtype a, keylink_dtype b) {
  const auto opaque = [](keylink_dtype bytes, keylink_dtype other) {
    const bool integer =
        other.lanes == 0 && (other.kind == KEYLINK_INT || other.kind == KEYLINK_UINT);
    return is_plain(bytes) && !integer && !(is_time(bytes) && is_time(other));
  };
  return item_bytes(a) == item_bytes(b) &&
         ((a.kind == b.kind && a.lanes == b.lanes) || opaque(a, b) || opaque(b, a));
}

}  // namespace keylink
