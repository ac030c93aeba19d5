// The typed views of `Index`, `FrozenMap` and `MultiMap`.
#ifndef KEYLINK_DEVICE_IMMUTABLE_VIEWS_HPP
#define KEYLINK_DEVICE_IMMUTABLE_VIEWS_HPP

#include "key_traits.hpp"
#include "lower_bound.hpp"
#include "multimap.hpp"
#include "shape.hpp"

namespace keylink {

namespace device {

/// What `IndexView` and `FrozenMapView` share. `Hash` and `Equal` have no state.
template <class Key, class Hash, class Equal, class Shape = AnyShape>
struct KeyedView {
  static_assert(check_key_types<Key, Hash, Equal>());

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
      row_at<Shape::kConstant>(Shape::apply(raw), u64(position), &key, sizeof key);
      return key;
    } else if constexpr (sizeof(Key) == 16) {
      return device::key_at<u128, Shape::kConstant>(Shape::apply(raw), u64(position))
          .template to<Key>();
    } else {
      return Key(device::key_at<u64, Shape::kConstant>(Shape::apply(raw), u64(position)).bits.low);
    }
  }

  template <class Query>
  KEYLINK_FN Match match(const Query& query) const {
    static_assert(check_query_type<Key, Hash, Query>());
    if constexpr (!kIsSame<Hash, Builtin>) {
      const auto table = read_view<Hashed>(raw);
      if (table.common.layout != kHashedByUser) return unreadable();
      return table.find(hash64(u64(Hash{}(query)), table.seed),
                        StoredKeyEquals<Query>{*this, query});
    } else if constexpr (!kIsInteger<Key>) {
      return lookup_row<Shape::kConstant>(Shape::apply(raw), &query, sizeof query);
    } else {
      if constexpr (sizeof(Key) == 16) {
        return lookup_wide<Shape::kConstant>(Shape::apply(raw), Integer::from(query),
                                             kIsSigned<Key>);
      } else {
        return lookup_narrow<Shape::kConstant>(Shape::apply(raw), Integer::from(query),
                                               kIsSigned<Key>);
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

template <class Key, class Hash, class Equal, class Shape>
struct IndexLookups : KeyedView<Key, Hash, Equal, Shape> {
  /// The key's position in the array that the index was built from, or -1.
  template <class Query = Key>
  KEYLINK_FN i64 find(const Query& query) const {
    return position_match(query).position();
  }

  /// Traps on a miss.
  template <class Query = Key>
  KEYLINK_FN i64 operator[](const Query& query) const {
    const Match match = position_match(query);
    if (!match.found) trap();
    return i64(match.payload);
  }

  /// How many keys come before `query` in the index's order. Traps if the index is hashed.
  template <class Query = Key>
  KEYLINK_FN i64 lower_bound(const Query& query) const {
    static_assert(kIsInteger<Key> && kIsInteger<Query>, "KeyLink: only integer keys have an order");
    return i64(
        device::lower_bound<sizeof(Key) == 16>(Shape::apply(this->raw), Integer::from(query)));
  }

 private:
  template <class Query>
  KEYLINK_FN Match position_match(const Query& query) const {
    const Match match = this->match(query);
    require_index(Shape::assume(this->raw));
    return match;
  }
};

template <class Key, class Value, class Hash, class Equal, class Shape>
struct MapLookups : KeyedView<Key, Hash, Equal, Shape> {
  /// The key's value, or `fallback`.
  template <class Query = Key>
  KEYLINK_FN Value get(const Query& query, const Value& fallback) const {
    const Match match = this->match(query);
    if (!match.found) return fallback;
    if constexpr (sizeof(Value) <= 8) {
      return from_bits(value_bits(Shape::assume(this->raw), match), fallback);
    } else {
      return *reinterpret_cast<const Value*>(value_address(Shape::assume(this->raw), match));
    }
  }
};

}  // namespace device

template <class Key, class Hash = Builtin, class Equal = Builtin>
struct IndexView : device::IndexLookups<Key, Hash, Equal, device::AnyShape> {};

template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
struct FrozenMapView : device::MapLookups<Key, Value, Hash, Equal, device::AnyShape> {};

/// The same views for tables of one `device::Shape`. A lookup in any other table traps.
template <class Key, class Shape>
struct SpecializedIndexView : device::IndexLookups<Key, Builtin, Builtin, Shape> {};

template <class Key, class Value, class Shape>
struct SpecializedMapView : device::MapLookups<Key, Value, Builtin, Builtin, Shape> {};

/// A key's values, in the order in which they were given.
template <class Value>
struct ValueRange {
  const Value* first;
  device::i64 count;

  KEYLINK_FN const Value* begin() const { return first; }
  KEYLINK_FN const Value* end() const { return first + count; }
  KEYLINK_FN device::i64 size() const { return count; }
  KEYLINK_FN const Value& operator[](device::i64 i) const { return first[i]; }
};

/// `size` and `key_at` are of the distinct keys.
template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
struct MultiMapView : device::KeyedView<Key, Hash, Equal> {
  template <class Query = Key>
  KEYLINK_FN ValueRange<Value> equal_range(const Query& query) const {
    const auto table = device::read_multimap(this->raw);
    const device::Run run = table.run(this->raw, this->match(query));
    return {reinterpret_cast<const Value*>(table.item_address(run.first)), device::i64(run.count)};
  }
  template <class Query = Key>
  KEYLINK_FN device::i64 count(const Query& query) const {
    return equal_range(query).count;
  }
};

}  // namespace keylink

#endif
