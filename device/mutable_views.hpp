// The typed views of `HashSet` and `HashMap`. docs/mutable.md says which operations may overlap.
#ifndef KEYLINK_DEVICE_MUTABLE_VIEWS_HPP
#define KEYLINK_DEVICE_MUTABLE_VIEWS_HPP

#include "key_traits.hpp"
#include "mutable.hpp"

namespace keylink {

/// How a lookup reads. `settled` is faster, but may miss what the running kernel writes.
enum class Reads { settled, concurrent };

template <class Value>
struct Updated {
  Status status;
  Value value;  ///< what the key holds afterwards, if it is inserted or present
};

namespace device {

/// A user's functors may have state, such as the address of the rows that keys are numbers of.
template <class Hash, class Equal>
struct Functors {
  Hash hash;
  Equal equal;
};
template <>
struct Functors<Builtin, Builtin> {};

template <class Value>
KEYLINK_FN constexpr u32 value_kind_of() {
  if constexpr (kIsInteger<Value>) {
    return kIsSigned<Value> ? Arithmetic::kSigned : Arithmetic::kUnsigned;
  } else {
    return kIsFloat<Value> ? Arithmetic::kFloat : Arithmetic::kNone;
  }
}

/// Whether `Value` is like `std::complex<float>`, as those of libcu++ and Thrust are.
template <class Value, class = void>
inline constexpr bool kIsComplex = false;
template <class Value>
inline constexpr bool
    kIsComplex<Value, decltype(void(Value(typename Value::value_type{}).imag()))> =
        sizeof(Value) == 8 && kIsFloat<typename Value::value_type>;

/// What `HashSetView` and `HashMapView` share. `View` is the one of them.
template <class View, class Key, u32 ValueBytes, u32 ValueKind, class Hash, class Equal>
struct MutableView : Functors<Hash, Equal> {
  static_assert(check_key_types<Key, Hash, Equal>());
  static_assert(sizeof(Key) <= 16, "KeyLink: the keys of a mutable table have at most 16 bytes");

  keylink_view raw;

  /// The memory that `over` needs.
  KEYLINK_FN static constexpr u64 bytes_for(u64 capacity) {
    return Mutable::bytes_for(lines_for(capacity));
  }

  /// A table in the caller's memory, aligned to 16 bytes or more. Clear it, or set its bytes to
  /// 0xff.
  KEYLINK_FN static View over(void* memory, u64 capacity,
                              const Functors<Hash, Equal>& functors = {}) {
    static_assert(kByUser || __has_unique_object_representations(Key),
                  "KeyLink: this key type may have padding; use placed_at on the view of a table");
    const u128 mask{ones(8 * (sizeof(Key) < 8 ? sizeof(Key) : 8)),
                    sizeof(Key) > 8 ? ones(8 * ((sizeof(Key) - 1) % 8 + 1)) : 0};
    const Mutable table{{0, kLayout, key_flags(), capacity, sizeof(Key), ValueBytes, 0, 0},
                        mask,
                        u32(lines_for(capacity)),
                        ValueKind};
    keylink_view view{};
    copy_bytes(&view, &table, sizeof table);
    return View{{functors, device::placed_at(view, memory)}};
  }

  /// A table like this one in `bytes_for(capacity())` bytes of other memory.
  KEYLINK_FN View placed_at(void* memory) const {
    return View{{*this, device::placed_at(raw, memory)}};
  }

  /// Each of `threads` threads does its share. A barrier must follow.
  KEYLINK_FN void clear(u64 thread = 0, u64 threads = 1) const { table().clear(thread, threads); }

  KEYLINK_FN i64 capacity() const { return i64(table().common.count); }
  /// A kernel walks the table by reading every slot below this number.
  KEYLINK_FN i64 slot_count() const { return i64(table().slot_count()); }

  template <class Query = Key>
  KEYLINK_FN bool contains(const Query& query, Reads reads = Reads::settled) const {
    return locate(query, reads).slot != 0;
  }

  /// Whether this call removed the key.
  template <class Query = Key>
  KEYLINK_FN bool erase(const Query& query) const {
    const Entry key = entry(query);
    return table().erase(key, same(query, key));
  }

 protected:
  static constexpr bool kByUser = !kIsSame<Hash, Builtin>;
  static constexpr LayoutId kLayout = kByUser ? kMutableByUser : kMutable;

  KEYLINK_FN static constexpr u64 lines_for(u64 capacity) {
    return Mutable::lines_for(capacity, SlotForm::of(sizeof(Key), ValueBytes, kByUser));
  }
  KEYLINK_FN static constexpr u32 key_flags() {
    if constexpr (kIsInteger<Key>) {
      return kIsSigned<Key> ? u32{kSignedKeys} : 0;
    } else {
      return kRowKeys;
    }
  }

  /// With what the types settle as constants.
  KEYLINK_FN Mutable table() const {
    Mutable result = read_mutable(raw, kLayout);
    if (result.common.key_bytes != sizeof(Key) || result.common.value_bytes != ValueBytes) trap();
    result.common.flags = key_flags();
    result.common.key_bytes = sizeof(Key);
    result.common.value_bytes = ValueBytes;
    result.value_kind = ValueKind;
    return result;
  }

  template <class Query>
  KEYLINK_FN Entry entry(const Query& query) const {
    static_assert(check_query_type<Key, Hash, Query>());
    if constexpr (kByUser) {
      u128 bits{};
      if constexpr (kIsSame<Query, Key>) copy_bytes(&bits, &query, sizeof query);
      return Mutable::hashed_entry(bits, mix(u64(this->hash(query))));
    } else if constexpr (kIsInteger<Key>) {
      return table().entry(Integer::from(query));
    } else {
      return table().entry(&query, sizeof query);
    }
  }

  template <class Query>
  struct SameByUser {
    const Equal& equal;
    const Query& query;
    KEYLINK_FN bool operator()(u128 stored) const {
      Key key;
      copy_bytes(&key, &stored, sizeof key);
      return equal(key, query);
    }
  };
  template <class Query>
  KEYLINK_FN auto same(const Query& query, const Entry& key) const {
    if constexpr (kByUser) {
      return SameByUser<Query>{this->equal, query};
    } else {
      return SameBits{key.key};
    }
  }

  template <class Query>
  KEYLINK_FN Mutable::Found locate(const Query& query, Reads reads) const {
    const Entry key = entry(query);
    return table().find(key, same(query, key), reads == Reads::concurrent);
  }

  template <class Query>
  KEYLINK_FN Entry entry_to_store(const Query& query) const {
    static_assert(!kByUser || kIsSame<Query, Key>, "KeyLink: only the key type can be inserted");
    return entry(query);
  }
  template <class Query>
  KEYLINK_FN Update update_bits(const Query& query, u64 bits, Op op) const {
    const Entry key = entry_to_store(query);
    return table().update(key, same(query, key), bits, op);
  }

  KEYLINK_FN bool read_bits(i64 slot, Key& key, u64& value) const {
    const Mutable::Contents contents = table().contents(u64(slot));
    if (contents.used()) copy_bytes(&key, &contents.entry.key, sizeof key);
    value = contents.value;
    return contents.used();
  }
};

}  // namespace device

template <class Key, class Hash = Builtin, class Equal = Builtin>
struct HashSetView : device::MutableView<HashSetView<Key, Hash, Equal>, Key, 0,
                                         device::Arithmetic::kNone, Hash, Equal> {
  template <class Query = Key>
  KEYLINK_FN Status insert(const Query& key) const {
    return this->update_bits(key, 0, Op::insert).status;
  }

  /// Whether the slot holds a key, which is then written.
  KEYLINK_FN bool read_slot(device::i64 slot, Key& key) const {
    device::u64 unused = 0;
    return this->read_bits(slot, key, unused);
  }
};

template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
struct HashMapView : device::MutableView<HashMapView<Key, Value, Hash, Equal>, Key, sizeof(Value),
                                         device::value_kind_of<Value>(), Hash, Equal> {
  static_assert(sizeof(Value) == 4 || sizeof(Value) == 8,
                "KeyLink: the values of a HashMap have 4 or 8 bytes");

  template <class Query = Key>
  KEYLINK_FN Updated<Value> update(const Query& key, const Value& value, Op op) const {
    if (device::kIsComplex<Value> && op == Op::add) op = Op::add_complex;
    const device::Update done = this->update_bits(key, device::to_bits(value), op);
    return {done.status, device::from_bits(done.value, value)};
  }
  template <class Query = Key>
  KEYLINK_FN Updated<Value> insert(const Query& key, const Value& value) const {
    return update(key, value, Op::insert);
  }
  template <class Query = Key>
  KEYLINK_FN Updated<Value> insert_or_assign(const Query& key, const Value& value) const {
    return update(key, value, Op::assign);
  }
  template <class Query = Key>
  KEYLINK_FN Updated<Value> add(const Query& key, const Value& value) const {
    return update(key, value, Op::add);
  }
  template <class Query = Key>
  KEYLINK_FN Updated<Value> min(const Query& key, const Value& value) const {
    return update(key, value, Op::min);
  }
  template <class Query = Key>
  KEYLINK_FN Updated<Value> max(const Query& key, const Value& value) const {
    return update(key, value, Op::max);
  }

  /// Gives new keys the values 0, 1, 2 and so on.
  template <class Query = Key>
  KEYLINK_FN Updated<Value> number(const Query& key) const {
    static_assert(device::kIsInteger<Value>, "KeyLink: IDs need integer values");
    return update(key, 0, Op::number);
  }

  /// Inserts `value`, or atomically replaces the held one by `combine(held, value)`, which may be
  /// called more than once.
  template <class Query = Key, class Combine>
  KEYLINK_FN Updated<Value> reduce(const Query& key, const Value& value,
                                   const Combine& combine) const {
    const device::Mutable table = this->table();
    const device::Entry stored = this->entry_to_store(key);
    if (!stored.fits) return {Status::unfit, value};
    auto placed = table.place(stored, this->same(key, stored), device::to_bits(value), false);
    if (placed.status == Status::present) {
      placed.value = table.arithmetic().modify(placed.value_address, placed.value,
                                               Next<Combine>{combine, value});
    }
    return {placed.status, device::from_bits(placed.value, value)};
  }

  /// Whether the key is present. Its value is then written.
  template <class Query = Key>
  KEYLINK_FN bool find(const Query& query, Value& value, Reads reads = Reads::settled) const {
    const auto found = this->locate(query, reads);
    if (found.slot != 0) device::copy_bytes(&value, &found.value, sizeof value);
    return found.slot != 0;
  }
  template <class Query = Key>
  KEYLINK_FN Value get(const Query& query, Value fallback, Reads reads = Reads::settled) const {
    find(query, fallback, reads);
    return fallback;
  }

  /// Whether the slot holds a key, which is then written with its value.
  KEYLINK_FN bool read_slot(device::i64 slot, Key& key, Value& value) const {
    device::u64 bits = 0;
    const bool used = this->read_bits(slot, key, bits);
    if (used) device::copy_bytes(&value, &bits, sizeof value);
    return used;
  }

 private:
  template <class Combine>
  struct Next {
    const Combine& combine;
    const Value& given;
    KEYLINK_FN device::u64 operator()(device::u64 held) const {
      return device::to_bits<Value>(combine(device::from_bits(held, given), given));
    }
  };
};

}  // namespace keylink

#endif
