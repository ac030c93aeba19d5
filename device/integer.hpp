// Integers of every width and sign in one form, so that they compare by value.
#ifndef KEYLINK_DEVICE_INTEGER_HPP
#define KEYLINK_DEVICE_INTEGER_HPP

#include "bits.hpp"

namespace keylink::device {

template <class T>
inline constexpr bool kIsInteger = false;
// clang-format off
template <> inline constexpr bool kIsInteger<char> = true;
template <> inline constexpr bool kIsInteger<signed char> = true;
template <> inline constexpr bool kIsInteger<unsigned char> = true;
template <> inline constexpr bool kIsInteger<short> = true;
template <> inline constexpr bool kIsInteger<unsigned short> = true;
template <> inline constexpr bool kIsInteger<int> = true;
template <> inline constexpr bool kIsInteger<unsigned> = true;
template <> inline constexpr bool kIsInteger<long> = true;
template <> inline constexpr bool kIsInteger<unsigned long> = true;
template <> inline constexpr bool kIsInteger<long long> = true;
template <> inline constexpr bool kIsInteger<unsigned long long> = true;
#if defined(__CUDACC_RTC__) ? defined(__CUDACC_RTC_INT128__) : defined(__SIZEOF_INT128__)
template <> inline constexpr bool kIsInteger<__int128_t> = true;
template <> inline constexpr bool kIsInteger<__uint128_t> = true;
#endif

template <class T> inline constexpr bool kIsFloat = false;
template <> inline constexpr bool kIsFloat<float> = true;
template <> inline constexpr bool kIsFloat<double> = true;
template <> inline constexpr bool kIsFloat<long double> = true;

template <class T> inline constexpr bool kIsSigned = T(-1) < T(1);
// clang-format on

/// Any value from -2^127 to 2^128 - 1. What the query's type settles is folded at compile time.
struct Integer {
  u128 bits;  // two's complement
  bool negative;

  KEYLINK_FN static Integer from_word(u64 word, bool is_signed) {
    const bool negative = is_signed && i64(word) < 0;
    return {{word, negative ? ~u64{0} : 0}, negative};
  }
  KEYLINK_FN static Integer from_word(u128 word, bool is_signed) {
    return {word, is_signed && i64(word.high) < 0};
  }
  /// These take an integer in the low `bytes` bytes of a word that is otherwise zero.
  KEYLINK_FN static Integer from_short(u64 word, u32 bytes, bool is_signed) {
    const u64 sign = u64{is_signed} << (8 * bytes - 1);
    return from_word((word ^ sign) - sign, is_signed);
  }
  KEYLINK_FN static Integer from_bytes(u128 word, u32 bytes, bool is_signed) {
    return bytes == 16 ? from_word(word, is_signed) : from_short(word.low, bytes, is_signed);
  }
  template <class T>
  KEYLINK_FN static Integer from(T value) {
    if constexpr (sizeof(T) == 16) {
      return from_word(u128{u64(value), u64(value >> 64)}, kIsSigned<T>);
    } else {
      return from_word(u64(value), kIsSigned<T>);
    }
  }

  /// Whether a signed or unsigned `Word` can hold the value.
  template <class Word>
  KEYLINK_FN bool fits(bool is_signed) const {
    const Integer held = from_word(to_word<Word>(bits), is_signed);
    return held.negative == negative && held.bits.high == bits.high;
  }

  template <class T>
  KEYLINK_FN T to() const {
    T value;
    copy_bytes(&value, &bits, sizeof value);
    return value;
  }
};

}  // namespace keylink::device

#endif
