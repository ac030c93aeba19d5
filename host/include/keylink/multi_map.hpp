#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <keylink/multimap.h>
#include <keylink/detail/keyed_table.hpp>

namespace keylink {

/// An immutable table from each key, as in `Index`, to all its values in input order.
/// Under a user's hash it is searched through its view alone.
template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
class MultiMap
    : public detail::KeyedTable<MultiMap<Key, Value, Hash, Equal>,
                                MultiMapView<Key, Value, Hash, Equal>, Key, Hash, Equal> {
  using Base =
      detail::KeyedTable<MultiMap, MultiMapView<Key, Value, Hash, Equal>, Key, Hash, Equal>;

 public:
  template <class Keys, class Values, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsRange<Keys> && detail::kIsRange<Values>>>
  MultiMap(const Keys& keys, const Values& values, const Options& options = {})
      : MultiMap(build_on<Compiler>(nullptr, keys, values, options)) {}
  /// Throws unless the table is a multimap with these types.
  explicit MultiMap(Table table) : Base(std::move(table), KEYLINK_MULTI_MAP) {
    this->template require_values<Value>();
  }

  /// Rebuilds with further pairs after its own. That invalidates views; copies keep the old table.
  template <class Keys, class Values, class Compiler = detail::ThisCompiler>
  void extend(const Keys& keys, const Values& values, const Options& options = {}) {
    *this = MultiMap(build_on<Compiler>(this->handle(), keys, values, options));
  }

  /// The positions that `key_at` takes. `size` counts the pairs.
  std::int64_t distinct_keys() const { return this->info().count; }

  /// Writes each query's number of values.
  template <class Queries, class Counts>
  void count(const Queries& queries, Counts&& counts, Stream stream = {}) const {
    this->bulk(keylink_multimap_count, queries, counts, stream);
  }

  /// The room that `retrieve` needs, or with `outer`, `retrieve_outer`.
  template <class Queries>
  std::int64_t count_matches(const Queries& queries, bool outer = false, Stream stream = {}) const {
    return matches(queries, {sizeof(keylink_matches), nullptr, nullptr, nullptr, nullptr, outer, 0},
                   stream);
  }

  /// Writes a query's position and a value for every match, by query, and returns how many.
  template <class Queries, class Positions, class Values>
  std::int64_t retrieve(const Queries& queries, Positions&& positions, Values&& values,
                        Stream stream = {}) const {
    const keylink_array out[] = {detail::output(positions), detail::output(values)};
    return matches(queries, {sizeof(keylink_matches), &out[0], &out[1], nullptr, nullptr, 0, 0},
                   stream);
  }

  /// A query with no match is written once too, with `fallback`.
  template <class Queries, class Positions, class Values>
  std::int64_t retrieve_outer(const Queries& queries, const Value& fallback, Positions&& positions,
                              Values&& values, Stream stream = {}) const {
    const keylink_array out[] = {detail::output(positions), detail::output(values)};
    return matches(queries, {sizeof(keylink_matches), &out[0], &out[1], nullptr, &fallback, 1, 0},
                   stream);
  }

 private:
  template <class Compiler, class Keys, class Values>
  static Table build_on(const keylink_table* base, const Keys& keys, const Values& values,
                        const Options& options) {
    static_assert(compatible(dtype_of<ItemOf<const Values&>>(), dtype_of<Value>()),
                  "KeyLink: the values are not of the table's value type");
    const keylink_array array = span(values).array();
    return Base::template build<Compiler>(keys, &array, options, [&](auto... arguments) {
      return keylink_multimap_build(base, arguments...);
    });
  }

  template <class Queries>
  std::int64_t matches(const Queries& queries, const keylink_matches& wanted, Stream stream) const {
    const keylink_array in = span(queries).array();
    std::int64_t count = 0;
    check(keylink_multimap_retrieve(this->handle(), &in, &wanted, &count, stream.get()));
    return count;
  }
};

template <class Keys, class Values,
          class = std::enable_if_t<detail::kIsRange<Keys> && detail::kIsRange<Values>>>
MultiMap(const Keys&, const Values&, const Options& = {})
    -> MultiMap<ItemOf<const Keys&>, ItemOf<const Values&>>;

}  // namespace keylink
