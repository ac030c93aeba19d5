#pragma once

#include <cstdint>
#include <utility>

#include <keylink/mutable.h>
#include <keylink/device/pair_list.hpp>
#include <keylink/multi_map.hpp>

namespace keylink {

/// Room for the pairs that kernels insert, from which `finish` builds a `MultiMap`. `size` counts
/// the inserts, also those that found no room.
template <class Key, class Value>
class MultiMapBuilder : public detail::TypedTable<MultiMapBuilder<Key, Value>> {
 public:
  /// By default it is on the CPU.
  explicit MultiMapBuilder(std::int64_t capacity, const Options& options = {})
      : MultiMapBuilder(Table::make(options, [&](keylink_options* raw, keylink_table** table) {
          return keylink_multimap_builder_create(dtype_of<Key>(), dtype_of<Value>(), capacity, raw,
                                                 table);
        })) {}
  /// Throws unless the table is a builder with these types.
  explicit MultiMapBuilder(Table table)
      : detail::TypedTable<MultiMapBuilder>(std::move(table), KEYLINK_MULTI_MAP_BUILDER) {
    this->template require_keys<Key>(false);
    this->template require_values<Value>();
  }

  /// What kernels on the builder's device take, or on the CPU, threads.
  MultiMapBuilderView<Key, Value> view() const { return {this->raw_view()}; }
  std::int64_t capacity() const { return this->info().capacity; }
  void clear(Stream stream = {}) { check(keylink_clear(this->handle(), stream.get())); }

  /// Follows the work on the options' stream, and throws if an insert was refused. The builder
  /// stays as it is.
  MultiMap<Key, Value> finish(const Options& options = {}) const { return after(nullptr, options); }
  /// The same, with the pairs of `base` first.
  MultiMap<Key, Value> finish(const MultiMap<Key, Value>& base, const Options& options = {}) const {
    return after(base.handle(), options);
  }

 private:
  MultiMap<Key, Value> after(const keylink_table* base, const Options& options) const {
    return MultiMap<Key, Value>(
        Table::make(options, [&](keylink_options* raw, keylink_table** table) {
          raw->row_mask = detail::member_mask<Key>();
          return keylink_multimap_builder_finish(this->handle(), base, raw, table);
        }));
  }
};

}  // namespace keylink
