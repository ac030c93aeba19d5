#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include <keylink/detail/iterators.hpp>
#include <keylink/detail/typed_table.hpp>
#include <keylink/detail/user_hash.hpp>

namespace keylink::detail {

template <class View>
struct Contains {
  View view;
  template <class Query>
  KEYLINK_FN bool operator()(const Query& query) const {
    return view.contains(query);
  }
};

/// What the immutable tables share.
template <class Derived, class View, class Key, class Hash, class Equal>
class KeyedTable : public TypedTable<Derived> {
 public:
  /// What kernels on the table's device take. For a CPU table, the fastest way to single lookups.
  View view() const { return View{{this->raw_view()}}; }

  /// Writes 1 or 0 for each query, in a byte. Refused under `assume_present`.
  template <class Queries, class Found, class Compiler = ThisCompiler,
            class = std::enable_if_t<kIsRange<Queries> && kIsRange<Found>>>
  void contains(const Queries& queries, Found&& found, Stream stream = {}) const {
    if constexpr (kUserHashed) {
      if (this->assume_present()) {
        throw Error(KEYLINK_INVALID_ARGUMENT, "contains is refused under assume_present");
      }
      look_up_each<Compiler>(this->device(), span(queries), span(found), stream,
                             Contains<View>{view()});
    } else {
      bulk(keylink_contains, queries, found, stream);
    }
  }
  template <class In, class Out, class Compiler = ThisCompiler,
            class = std::enable_if_t<kIsIterator<In> && kIsIterator<Out>>>
  void contains(In first, In last, Out found, Stream stream = {}) const {
    with_spans<Compiler, bool>(first, last, found, this->device(), stream,
                               [&](auto in, auto out) { contains(in, out, stream); });
  }
  template <class Query = Key, class Compiler = ThisCompiler>
  bool contains(const Query& query) const {
    bool found = false;
    contains(host_span(&query, 1), host_span(&found, 1));
    return found;
  }

  /// Writes the key at each position. A hashed table of integers needs `keep_keys`.
  template <class Positions, class Keys>
  void key_at(const Positions& positions, Keys&& keys, Stream stream = {}) const {
    bulk(keylink_key_at, positions, keys, stream);
  }
  Key key_at(std::int64_t position) const {
    Key key;
    key_at(host_span(&position, 1), host_span(&key, 1));
    return key;
  }

 protected:
  static constexpr bool kUserHashed = !std::is_same_v<Hash, Builtin>;

  KeyedTable(Table table, std::int32_t kind) : TypedTable<Derived>(std::move(table), kind) {
    this->template require_keys<Key>(kUserHashed);
  }

  template <class Compiler, class Keys, class Build>
  static Table build(const Keys& keys, const keylink_array* values, const Options& options,
                     const Build& function) {
    static_assert(compatible(dtype_of<ItemOf<const Keys&>>(), dtype_of<Key>()),
                  "KeyLink: the keys are not of the table's key type");
    Call call(options);
    describe_keys<Compiler, Key, Hash, Equal>(call);
    const keylink_array array = span(keys).array();
    keylink_table* table = nullptr;
    call.check(function(&array, values, call.options(), &table));
    return Table(table);
  }

  template <class Function, class Inputs, class Outputs>
  void bulk(const Function& function, const Inputs& inputs, Outputs& outputs, Stream stream) const {
    static_assert(!std::is_floating_point_v<ItemOf<const Inputs&>>,
                  "KeyLink: floats cannot be queries; convert to an integer");
    const keylink_array in = span(inputs).array();
    const keylink_array out = output(outputs);
    check(function(this->handle(), &in, &out, stream.get()));
  }
};

}  // namespace keylink::detail
