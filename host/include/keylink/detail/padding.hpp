// Which bits of a key count.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include <keylink/dtype.hpp>

/// Whether this compiler can tell a struct's padding from its members, as GCC 11 and newer can.
#if defined(__has_builtin)
#if __has_builtin(__builtin_clear_padding)
#define KEYLINK_SEES_PADDING
#endif
#endif

namespace keylink::detail {

/// Whether any compiler can tell that the type has no padding.
template <class Key>
inline constexpr bool kIsDense = std::has_unique_object_representations_v<Key> ||
                                 device::kIsInteger<Key> ||
                                 (dtype_of<Key>().kind != KEYLINK_BYTES &&
                                  dtype_of<Key>().bytes <= 8);
template <class A, class B>
inline constexpr bool kIsDense<std::pair<A, B>> = sizeof(std::pair<A, B>) ==
                                                  (kIsDense<A> ? sizeof(A) : 0) +
                                                      (kIsDense<B> ? sizeof(B) : 0);

/// A `Key` with ones in its members and zeros in its padding, or null if it has no padding.
template <class Key>
const void* member_mask() {
  if constexpr (kIsDense<Key>) {
    return nullptr;
  } else {
#ifdef KEYLINK_SEES_PADDING
    struct Mask {
      Mask() {
        // For a type such as `std::pair`, the builtin takes only the address of a variable.
        Key key = *reinterpret_cast<const Key*>(bytes);
        std::memset(static_cast<void*>(&key), 0xff, sizeof key);
        __builtin_clear_padding(&key);
        std::memcpy(bytes, &key, sizeof key);
      }
      alignas(Key) unsigned char bytes[sizeof(Key)] = {};
    };
    static const Mask kMask;
    return kMask.bytes;
#else
    static_assert(sizeof(Key) == 0,
                  "KeyLink: this key type may have padding, which this compiler cannot locate; "
                  "give the table a hash and an equality");
    return nullptr;
#endif
  }
}

}  // namespace keylink::detail
