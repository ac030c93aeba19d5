#pragma once

#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <keylink/detail/keyed_table.hpp>

namespace keylink {
namespace detail {

template <class View, class Value>
struct Get {
  View view;
  Value fallback;
  template <class Query>
  KEYLINK_FN Value operator()(const Query& query) const {
    return view.get(query, fallback);
  }
};

}  // namespace detail

/// An immutable table from keys, as in `Index`, to values of any trivially copyable type.
template <class Key, class Value, class Hash = Builtin, class Equal = Builtin>
class FrozenMap
    : public detail::KeyedTable<FrozenMap<Key, Value, Hash, Equal>,
                                FrozenMapView<Key, Value, Hash, Equal>, Key, Hash, Equal> {
  using View = FrozenMapView<Key, Value, Hash, Equal>;
  using Base = detail::KeyedTable<FrozenMap, View, Key, Hash, Equal>;

 public:
  template <class Keys, class Values, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsRange<Keys> && detail::kIsRange<Values>>>
  FrozenMap(const Keys& keys, const Values& values, const Options& options = {})
      : FrozenMap(build<Compiler>(keys, span(values), options)) {}

  template <class Keys, class Values, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsIterator<Keys> && detail::kIsIterator<Values>>>
  FrozenMap(Keys first, Keys last, Values values, const Options& options = {})
      : FrozenMap(detail::input<Compiler>(first, std::distance(first, last), options.device,
                                          options.stream)
                      .read(),
                  detail::input<Compiler>(values, std::distance(first, last), options.device,
                                          options.stream)
                      .read(),
                  options) {}

  /// Throws unless the table is a map with these types.
  explicit FrozenMap(Table table) : Base(std::move(table), KEYLINK_FROZEN_MAP) {
    this->template require_values<Value>();
  }

  /// Writes each query's value, or `fallback`.
  template <class Queries, class Values, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsRange<Queries> && detail::kIsRange<Values>>>
  void get(const Queries& queries, const Value& fallback, Values&& values,
           Stream stream = {}) const {
    if constexpr (Base::kUserHashed) {
      detail::look_up_each<Compiler>(this->device(), span(queries), span(values), stream,
                                     detail::Get<View, Value>{this->view(), fallback});
    } else {
      const auto call = [&](auto table, auto in, auto out, void* on) {
        return keylink_get(table, in, &fallback, out, on);
      };
      this->bulk(call, queries, values, stream);
    }
  }

  template <class In, class Out, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsIterator<In> && detail::kIsIterator<Out>>>
  void get(In first, In last, const Value& fallback, Out values, Stream stream = {}) const {
    detail::with_spans<Compiler, Value>(first, last, values, this->device(), stream,
                                        [&](auto in, auto out) { get(in, fallback, out, stream); });
  }

  template <class Query, class Compiler = detail::ThisCompiler>
  std::vector<Value> get(const std::vector<Query>& queries, const Value& fallback) const {
    std::vector<Value> values(queries.size(), fallback);
    get(queries, fallback, values);
    return values;
  }

  /// One key's value. On a GPU table this is a round trip; prefer the bulk form.
  template <class Query = Key, class Compiler = detail::ThisCompiler>
  Value get(const Query& query, const Value& fallback) const {
    Value value = fallback;
    get(host_span(&query, 1), fallback, host_span(&value, 1));
    return value;
  }

 private:
  template <class Compiler, class Keys, class Item>
  static Table build(const Keys& keys, Span<Item> values, const Options& options) {
    static_assert(compatible(dtype_of<Item>(), dtype_of<Value>()),
                  "KeyLink: the values are not of the table's value type");
    const keylink_array array = values.array();
    return Base::template build<Compiler>(keys, &array, options, keylink_build);
  }
};

template <class Keys, class Values,
          class = std::enable_if_t<detail::kIsRange<Keys> && detail::kIsRange<Values>>>
FrozenMap(const Keys&, const Values&, const Options& = {})
    -> FrozenMap<ItemOf<const Keys&>, ItemOf<const Values&>>;

}  // namespace keylink
