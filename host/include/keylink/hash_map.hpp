#pragma once

#include <keylink/detail/mutable_table.hpp>
#include <keylink/frozen_map.hpp>

namespace keylink {

/// A map from keys, as in `HashSet`, to values of 4 or 8 bytes, that the host and kernels write to.
template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
class HashMap
    : public detail::MutableTable<HashMap<Key, Value, Hash, Equal>,
                                  HashMapView<Key, Value, Hash, Equal>, Key, Hash, Equal> {
  using Base =
      detail::MutableTable<HashMap, HashMapView<Key, Value, Hash, Equal>, Key, Hash, Equal>;

 public:
  /// By default on the CPU.
  explicit HashMap(std::int64_t capacity = 0, const Options& options = {})
      : HashMap(Base::create(dtype_of<Value>(), capacity, options)) {}
  /// Throws unless the table is a map with these types.
  explicit HashMap(Table table) : Base(std::move(table), KEYLINK_HASH_MAP) {
    this->template require_values<Value>();
  }

  template <class Keys, class Values>
  void update(const Keys& keys, const Values& values, Op op, const Batch& batch = {}) {
    const keylink_array array = span(values).array();
    this->update_with(op, keys, &array, batch);
  }
  template <class Keys, class Values>
  void insert(const Keys& keys, const Values& values, const Batch& batch = {}) {
    update(keys, values, Op::insert, batch);
  }
  template <class Keys, class Values>
  void insert_or_assign(const Keys& keys, const Values& values, const Batch& batch = {}) {
    update(keys, values, Op::assign, batch);
  }
  template <class Keys, class Values>
  void add(const Keys& keys, const Values& values, const Batch& batch = {}) {
    update(keys, values, Op::add, batch);
  }
  template <class Keys, class Values>
  void min(const Keys& keys, const Values& values, const Batch& batch = {}) {
    update(keys, values, Op::min, batch);
  }
  template <class Keys, class Values>
  void max(const Keys& keys, const Values& values, const Batch& batch = {}) {
    update(keys, values, Op::max, batch);
  }
  /// Gives new keys the values 0, 1, 2 and so on, in no order.
  template <class Keys>
  void number(const Keys& keys, const Batch& batch = {}) {
    this->update_with(Op::number, keys, nullptr, batch);
  }
  /// Writes each key's value. New keys get the next numbers in order of first appearance, or from
  /// `limit` on are left out and get -1.
  template <class Keys, class Numbers>
  void encode(const Keys& keys, Numbers&& numbers, std::int64_t limit = -1, Stream stream = {}) {
    const keylink_array in = span(keys).array();
    const keylink_array out = detail::output(numbers);
    check(keylink_encode(this->handle(), &in, limit, &out, stream.get()));
  }
  /// What `number` or `encode` gives to the next new key.
  std::int64_t next_number(Stream stream = {}) const {
    std::int64_t number = 0;
    check(keylink_get_next_number(this->handle(), &number, stream.get()));
    return number;
  }
  void set_next_number(std::int64_t number, Stream stream = {}) {
    check(keylink_set_next_number(this->handle(), number, stream.get()));
  }

  /// Writes the values of the hits, and leaves the others as they are.
  template <class Queries, class Values>
  void find(const Queries& queries, Values&& values, Batch batch = {}) const {
    this->run(keylink_lookup, queries, batch.results(values));
  }

  /// Writes each query's value, or `fallback`.
  template <class Queries, class Values>
  void get(const Queries& queries, const Value& fallback, Values&& values,
           Stream stream = {}) const {
    const keylink_array in = span(queries).array();
    const keylink_array out = detail::output(values);
    check(keylink_get(this->handle(), &in, &fallback, &out, stream.get()));
  }
  template <class Query>
  std::vector<Value> get(const std::vector<Query>& queries, const Value& fallback) const {
    std::vector<Value> values(queries.size(), fallback);
    get(queries, fallback, values);
    return values;
  }
  /// On a GPU table this is a round trip; prefer the bulk form.
  template <class Query = Key>
  Value get(const Query& query, Value fallback) const {
    find(host_span(&query, 1), host_span(&fallback, 1));
    return fallback;
  }

  /// Writes every key and its value, in no order, and returns how many.
  template <class Keys, class Values>
  std::int64_t items(Keys&& keys, Values&& values, Stream stream = {}) const {
    const keylink_array array = detail::output(values);
    return this->items_to(detail::output(keys), &array, stream);
  }

  FrozenMap<Key, Value> freeze(const Options& options = {}) const {
    return FrozenMap<Key, Value>(this->frozen(options));
  }
};

}  // namespace keylink
