#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <keylink/batch.hpp>
#include <keylink/detail/padding.hpp>
#include <keylink/detail/typed_table.hpp>
#include <keylink/device/mutable_views.hpp>

namespace keylink::detail {

/// What `HashSet` and `HashMap` share. <keylink/mutable.h> has the details of each call.
template <class Derived, class View, class Key, class Hash, class Equal>
class MutableTable : public TypedTable<Derived> {
 public:
  /// What kernels on the table's device take, or on the CPU, threads. Growth invalidates it.
  /// Under a user's hash and equality, they are given here.
  View view(const device::Functors<Hash, Equal>& functors = {}) const {
    return View{{functors, this->raw_view()}};
  }

  std::int64_t capacity() const { return this->info().capacity; }

  /// A factor of 0 turns growth off, and a limit of 0 means none.
  void set_growth(double factor, std::int64_t limit = 0) {
    check(keylink_set_growth(this->handle(), factor, limit));
  }

  template <class Queries, class Found>
  void contains(const Queries& queries, Found&& found, Batch batch = {}) const {
    run(keylink_lookup, queries, batch.outcomes(found));
  }
  /// On a GPU table this is a round trip; prefer the bulk form.
  template <class Query = Key>
  bool contains(const Query& query) const {
    bool found = false;
    contains(host_span(&query, 1), host_span(&found, 1));
    return found;
  }

  template <class Keys>
  void erase(const Keys& keys, const Batch& batch = {}) {
    run(keylink_erase, keys, batch);
  }

  /// Packs the positions of the hits among the queries, and their values in the batch's results.
  /// `count`, one int64, gets their number, even if they did not all fit.
  template <class Queries, class Positions, class Count>
  void compact(const Queries& queries, Positions&& positions, Count&& count,
               const Batch& batch = {}) const {
    const keylink_array packed = output(positions);
    const keylink_array hits = output(count);
    run([&](auto table, auto arrays) { return keylink_compact(table, arrays, &packed, &hits); },
        queries, batch);
  }

  /// Writes every key, in no order, and returns how many.
  template <class Keys>
  std::int64_t keys(Keys&& keys, Stream stream = {}) const {
    return items_to(output(keys), nullptr, stream);
  }

  void clear(Stream stream = {}) { check(keylink_clear(this->handle(), stream.get())); }
  void reserve(std::int64_t capacity, Stream stream = {}) {
    changed(keylink_reserve(this->handle(), capacity, stream.get()));
  }
  /// Drops the erased slots. Without a capacity, views stay valid.
  void rehash(std::int64_t capacity = -1, Stream stream = {}) {
    changed(keylink_rehash(this->handle(), capacity, stream.get()));
  }

  /// Whether an insert has found the table full since it was made, cleared, grown or rehashed.
  bool was_full(Stream stream = {}) const {
    std::int32_t full = 0;
    check(keylink_was_full(this->handle(), &full, stream.get()));
    return full != 0;
  }

  keylink_statistics statistics(Stream stream = {}) const {
    keylink_statistics result{};
    result.size = sizeof result;
    check(keylink_get_statistics(this->handle(), &result, stream.get()));
    return result;
  }

  /// Adds another table's contents, from any device. `rule` is for keys that both have.
  void merge(const Derived& other, Op rule = Op::insert, Stream stream = {}) {
    changed(keylink_merge(this->handle(), other.handle(), static_cast<std::int32_t>(rule),
                          stream.get()));
  }

 protected:
  static constexpr bool kUserHashed = !std::is_same_v<Hash, Builtin>;

  MutableTable(Table table, std::int32_t kind) : TypedTable<Derived>(std::move(table), kind) {
    this->template require_keys<Key>(kUserHashed);
  }

  static Table create(keylink_dtype value_type, std::int64_t capacity, const Options& options) {
    return Table::make(options, [&](keylink_options* raw, keylink_table** table) {
      if constexpr (!kUserHashed) raw->row_mask = member_mask<Key>();
      raw->user_hashed = kUserHashed;
      return keylink_create(dtype_of<Key>(), value_type, capacity, raw, table);
    });
  }
  Table frozen(const Options& options) const {
    return Table::make(options,
                       [&](auto... rest) { return keylink_freeze(this->handle(), rest...); });
  }

  template <class Keys>
  void update_with(Op op, const Keys& keys, const keylink_array* values, const Batch& batch) {
    const keylink_array array = span(keys).array();
    const keylink_batch arrays = batch.with(array, values);
    changed(keylink_update(this->handle(), static_cast<std::int32_t>(op), &arrays));
  }

  template <class Function, class Keys>
  void run(const Function& function, const Keys& keys, const Batch& batch) const {
    const keylink_array array = span(keys).array();
    const keylink_batch arrays = batch.with(array);
    check(function(this->handle(), &arrays));
  }

  std::int64_t items_to(const keylink_array& keys, const keylink_array* values,
                        Stream stream) const {
    std::int64_t count = 0;
    check(keylink_items(this->handle(), &keys, values, &count, stream.get()));
    return count;
  }

 private:
  /// Even a call that failed may have grown the table first.
  void changed(keylink_status status) {
    this->refresh();
    check(status);
  }
};

}  // namespace keylink::detail
