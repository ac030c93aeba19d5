// What every typed view asks of its key types.
#ifndef KEYLINK_DEVICE_KEY_TRAITS_HPP
#define KEYLINK_DEVICE_KEY_TRAITS_HPP

#include "integer.hpp"

namespace keylink {

/// The default `Hash` and `Equal`: integers compare by value, and rows bit by bit without padding.
struct Builtin {};

namespace device {

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class A>
inline constexpr bool kIsSame<A, A> = true;

template <class Key, class Hash = Builtin, class Equal = Builtin>
KEYLINK_FN constexpr bool check_key_types() {
  static_assert(!kIsFloat<Key>, "KeyLink: floats cannot be keys; use integers");
  static_assert(kIsSame<Hash, Builtin> == kIsSame<Equal, Builtin>,
                "KeyLink: give both a hash and an equality, or neither");
  return true;
}

template <class Key, class Hash, class Query>
KEYLINK_FN constexpr bool check_query_type() {
  static_assert(!kIsFloat<Query>, "KeyLink: floats cannot be queries; convert to an integer");
  static_assert(!kIsSame<Hash, Builtin> || !kIsInteger<Key> || kIsInteger<Query>,
                "KeyLink: a table of integers takes integer queries");
  static_assert(!kIsSame<Hash, Builtin> || kIsInteger<Key> || kIsSame<Query, Key>,
                "KeyLink: another query type needs a hash and an equality");
  return true;
}

}  // namespace device
}  // namespace keylink

#endif
