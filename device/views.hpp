// The typed views that C++ kernels take by value. Each is a `keylink_view` and nothing more, so a
// kernel compiled by NVRTC can receive one as those 128 bytes.
#ifndef KEYLINK_DEVICE_VIEWS_HPP
#define KEYLINK_DEVICE_VIEWS_HPP

#include "lookup.hpp"

namespace keylink {

/// The default `Hash` and `Equal`: integers compare by value, and rows bit by bit without padding.
struct Builtin {};

namespace device {

template <class A, class B>
inline constexpr bool kIsSame = false;
template <class A>
inline constexpr bool kIsSame<A, A> = true;

/// What `IndexView` and `FrozenMapView` share. `Hash` and `Equal` have no state.
template <class Key, class Hash, class Equal>
struct KeyedView {
  static_assert(!kIsFloat<Key>, "KeyLink: floats cannot be keys; use integers");
  static_assert(kIsSame<Hash, Builtin> == kIsSame<Equal, Builtin>,
                "KeyLink: give both a hash and an equality, or neither");

  keylink_view raw;

  KEYLINK_FN i64 size() const { return i64(read_view<Common>(raw).count); }

  /// Under `assume_present`, this may be true for an absent key.
  template <class Query = Key>
  KEYLINK_FN bool contains(const Query& query) const {
    return match(query).found;
  }

  /// Traps if `position` is out of range, or if the table is hashed and did not keep its keys.
  KEYLINK_FN Key key_at(i64 position) const {
    if constexpr (!kIsInteger<Key> || !kIsSame<Hash, Builtin>) {
      Key key;
      read_stored_key(read_view<Common>(raw), u64(position), &key, sizeof key);
      return key;
    } else if constexpr (sizeof(Key) == 16) {
      return device::key_at<u128>(raw, u64(position)).template to<Key>();
    } else {
      return Key(device::key_at<u64>(raw, u64(position)).bits.low);
    }
  }

  template <class Query>
  KEYLINK_FN Match match(const Query& query) const {
    static_assert(!kIsFloat<Query>, "KeyLink: floats cannot be queries; convert to an integer");
    if constexpr (!kIsSame<Hash, Builtin>) {
      const auto table = read_view<Hashed>(raw);
      if (table.common.layout != kHashedByUser) return unreadable();
      return table.find(hash64(u64(Hash{}(query)), table.seed),
                        StoredKeyEquals<Query>{*this, query});
    } else if constexpr (!kIsInteger<Key>) {
      static_assert(kIsSame<Query, Key>,
                    "KeyLink: another query type needs a hash and an equality");
      return lookup_row(raw, &query, sizeof query);
    } else {
      static_assert(kIsInteger<Query>, "KeyLink: a table of integers takes integer queries");
      if constexpr (sizeof(Key) == 16) {
        return lookup_wide(raw, Integer::from(query), kIsSigned<Key>);
      } else {
        return lookup_narrow(raw, Integer::from(query), kIsSigned<Key>);
      }
    }
  }

 private:
  template <class Query>
  struct StoredKeyEquals {
    const KeyedView& view;
    const Query& query;
    KEYLINK_FN bool operator()(u64 position) const {
      const u64 address = stored_key_address(read_view<Common>(view.raw), position);
      return Equal{}(*reinterpret_cast<const Key*>(address), query);
    }
  };
};

}  // namespace device

template <class Key, class Hash = Builtin, class Equal = Builtin>
struct IndexView : device::KeyedView<Key, Hash, Equal> {
  /// The key's position in the array that the index was built from, or -1.
  template <class Query = Key>
  KEYLINK_FN device::i64 find(const Query& query) const {
    return this->match(query).position();
  }

  /// Traps on a miss.
  template <class Query = Key>
  KEYLINK_FN device::i64 operator[](const Query& query) const {
    const device::Match match = this->match(query);
    if (!match.found) device::trap();
    return device::i64(match.payload);
  }
};

template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
struct FrozenMapView : device::KeyedView<Key, Hash, Equal> {
  /// The key's value, or `fallback`.
  template <class Query = Key>
  KEYLINK_FN Value get(const Query& query, const Value& fallback) const {
    const device::Match match = this->match(query);
    if (!match.found) return fallback;
    if constexpr (sizeof(Value) <= 8) {
      Value value = fallback;
      const device::u64 bits = device::value_bits(this->raw, match);
      device::copy_bytes(&value, &bits, sizeof value);
      return value;
    } else {
      return *reinterpret_cast<const Value*>(device::value_address(this->raw, match));
    }
  }
};

}  // namespace keylink

#endif
