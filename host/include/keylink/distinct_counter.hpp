#pragma once

#include <cstdint>
#include <utility>

#include <keylink/counter.h>
#include <keylink/detail/padding.hpp>
#include <keylink/detail/typed_table.hpp>
#include <keylink/device/counter.hpp>

namespace keylink {

/// Estimates how many distinct keys were added. A counter of integers takes those of any type.
template <class Key = std::int64_t>
class DistinctCounter : public detail::TypedTable<DistinctCounter<Key>> {
  using Counted = std::conditional_t<device::kIsInteger<Key>, device::i64, Key>;

 public:
  /// Takes n = 2^precision bytes, by default on the CPU, for an error of about 1.04 / sqrt(n).
  explicit DistinctCounter(int precision = 14, const Options& options = {})
      : DistinctCounter(Table::make(options, [&](keylink_options* raw, keylink_table** table) {
          raw->row_mask = detail::member_mask<Key>();
          return keylink_counter_create(dtype_of<Key>(), precision, raw, table);
        })) {}
  /// Throws unless the table is a counter of such keys.
  explicit DistinctCounter(Table table)
      : detail::TypedTable<DistinctCounter>(std::move(table), KEYLINK_DISTINCT_COUNTER) {
    this->template require_keys<Counted>(false);
  }

  /// What kernels on the counter's device take, or on the CPU, threads.
  DistinctCounterView<Counted> view() const { return {this->raw_view()}; }
  int precision() const { return this->info().precision; }

  template <class Keys>
  void add(const Keys& keys, Stream stream = {}) {
    const keylink_array array = span(keys).array();
    check(keylink_counter_add(this->handle(), &array, stream.get()));
  }
  /// Takes a counter of the same precision, on any device.
  void merge(const DistinctCounter& other, Stream stream = {}) {
    check(keylink_merge(this->handle(), other.handle(), KEYLINK_OP_MAX, stream.get()));
  }
  void clear(Stream stream = {}) { check(keylink_clear(this->handle(), stream.get())); }

  double estimate(Stream stream = {}) const {
    double result = 0;
    check(keylink_counter_estimate(this->handle(), &result, stream.get()));
    return result;
  }
};

}  // namespace keylink
