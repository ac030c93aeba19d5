#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include <keylink/detail/iterators.hpp>
#include <keylink/detail/user_hash.hpp>
#include <keylink/table.hpp>

namespace keylink::detail {

template <class View>
struct Contains {
  View view;
  template <class Query>
  KEYLINK_FN bool operator()(const Query& query) const {
    return view.contains(query);
  }
};

/// What `Index` and `FrozenMap` share. `Derived` is constructible from a `Table`.
template <class Derived, class View, class Key, class Hash, class Equal>
class KeyedTable : public Table {
 public:
  static Derived load(const std::string& path, const Options& options = {}) {
    return Derived(Table::load(path, options));
  }
  static Derived deserialize(const void* data, std::size_t bytes, const Options& options = {}) {
    return Derived(Table::deserialize(data, bytes, options));
  }
  static Derived borrow(const void* block, std::size_t bytes, const Options& options = {}) {
    return Derived(Table::borrow(block, bytes, options));
  }
  Derived to(Device device, const Options& options = {}) const {
    return Derived(Table::to(device, options));
  }

  /// What kernels on the table's device take. For a CPU table, the fastest way to single lookups.
  View view() const { return View{{raw_view()}}; }

  /// Writes 1 or 0 for each query, in a byte. Refused under `assume_present`.
  template <class Queries, class Found, class Compiler = ThisCompiler,
            class = std::enable_if_t<kIsRange<Queries> && kIsRange<Found>>>
  void contains(const Queries& queries, Found&& found, Stream stream = {}) const {
    if constexpr (kUserHashed) {
      if (assume_present()) {
        throw Error(KEYLINK_INVALID_ARGUMENT, "contains is refused under assume_present");
      }
      look_up_each<Compiler>(device(), span(queries), span(found), stream, Contains<View>{view()});
    } else {
      bulk(keylink_contains, queries, found, stream);
    }
  }
  template <class In, class Out, class Compiler = ThisCompiler,
            class = std::enable_if_t<kIsIterator<In> && kIsIterator<Out>>>
  void contains(In first, In last, Out found, Stream stream = {}) const {
    with_spans<Compiler, bool>(first, last, found, device(), stream,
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

  KeyedTable(Table table, std::int32_t kind) : Table(std::move(table)) {
    require(info().kind == kind, kind == KEYLINK_INDEX ? "the table is a FrozenMap, not an Index"
                                                       : "the table is an Index, not a FrozenMap");
    require(compatible(info().key_type, dtype_of<Key>()), "the table has keys of another type");
    require((info().user_hashed != 0) == kUserHashed,
            kUserHashed ? "the table was built without a user's hash"
                        : "the table was built with a user's hash, which its type must name");
  }

  static void require(bool holds, const char* otherwise) {
    if (!holds) throw Error(KEYLINK_TYPE_ERROR, otherwise);
  }

  template <class Compiler, class Keys>
  static Table build(const Keys& keys, const keylink_array* values, const Options& options) {
    static_assert(compatible(dtype_of<ItemOf<const Keys&>>(), dtype_of<Key>()),
                  "KeyLink: the keys are not of the table's key type");
    Call call(options);
    describe_keys<Compiler, Key, Hash, Equal>(call);
    const keylink_array array = span(keys).array();
    keylink_table* table = nullptr;
    call.check(keylink_build(&array, values, call.options(), &table));
    return Table(table);
  }

  template <class Function, class Inputs, class Outputs>
  void bulk(const Function& function, const Inputs& inputs, Outputs& outputs, Stream stream) const {
    static_assert(!std::is_floating_point_v<ItemOf<const Inputs&>>,
                  "KeyLink: floats cannot be queries; convert to an integer");
    static_assert(!std::is_const_v<std::remove_pointer_t<decltype(span(outputs).data())>>,
                  "KeyLink: the output is const");
    const keylink_array in = span(inputs).array();
    const keylink_array out = span(outputs).array();
    check(function(handle(), &in, &out, stream.get()));
  }
};

}  // namespace keylink::detail
