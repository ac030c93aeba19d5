#pragma once

#include <cstdint>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <keylink/detail/keyed_table.hpp>
#include <keylink/rule.hpp>

namespace keylink {
namespace detail {

template <class View>
struct Find {
  View view;
  template <class Query>
  KEYLINK_FN std::int64_t operator()(const Query& query) const {
    return view.find(query);
  }
};

}  // namespace detail

/// An immutable table from each key to its position in the array that it was built from.
/// `Key` is an integer, or any trivially copyable row.
template <class Key, class Hash = Builtin, class Equal = Builtin>
class Index : public detail::KeyedTable<Index<Key, Hash, Equal>, IndexView<Key, Hash, Equal>, Key,
                                        Hash, Equal> {
  using View = IndexView<Key, Hash, Equal>;
  using Base = detail::KeyedTable<Index, View, Key, Hash, Equal>;

 public:
  template <class Keys, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsRange<Keys>>>
  explicit Index(const Keys& keys, const Options& options = {})
      : Index(Base::template build<Compiler>(keys, nullptr, options, keylink_build)) {}

  template <class Iterator, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsIterator<Iterator>>>
  Index(Iterator first, Iterator last, const Options& options = {})
      : Index(detail::input<Compiler>(first, std::distance(first, last), options.device,
                                      options.stream)
                  .read(),
              options) {}

  /// The rule's keys, ascending. By default on the CPU.
  explicit Index(const Rule& rule, const Options& options = {})
      : Index(Table::make(options, [&](auto... rest) {
          return keylink_rule_build(rule.handle(), dtype_of<Key>(), rest...);
        })) {}

  /// Throws unless the table is an index with these types.
  explicit Index(Table table) : Base(std::move(table), KEYLINK_INDEX) {}

  /// Writes each query's position, or -1, in 64 bits, or in 32 if every position fits.
  template <class Queries, class Positions, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsRange<Queries> && detail::kIsRange<Positions>>>
  void find(const Queries& queries, Positions&& positions, Stream stream = {}) const {
    if constexpr (Base::kUserHashed) {
      using Limits = std::numeric_limits<ItemOf<Positions>>;
      Base::require(
          Limits::is_integer && std::uint64_t(this->size()) <= std::uint64_t(Limits::max()),
          "the output cannot hold every position; use 64-bit integers");
      detail::look_up_each<Compiler>(this->device(), span(queries), span(positions), stream,
                                     detail::Find<View>{this->view()});
    } else {
      this->bulk(keylink_find, queries, positions, stream);
    }
  }

  template <class In, class Out, class Compiler = detail::ThisCompiler,
            class = std::enable_if_t<detail::kIsIterator<In> && detail::kIsIterator<Out>>>
  void find(In first, In last, Out positions, Stream stream = {}) const {
    detail::with_spans<Compiler, std::int64_t>(first, last, positions, this->device(), stream,
                                               [&](auto in, auto out) { find(in, out, stream); });
  }

  template <class Query, class Compiler = detail::ThisCompiler>
  std::vector<std::int64_t> find(const std::vector<Query>& queries) const {
    std::vector<std::int64_t> positions(queries.size());
    find(queries, positions);
    return positions;
  }

  /// One key's position, or -1. On a GPU table this is a round trip; prefer the bulk form.
  template <class Query = Key, class Compiler = detail::ThisCompiler>
  std::int64_t find(const Query& query) const {
    std::int64_t position = -1;
    find(host_span(&query, 1), host_span(&position, 1));
    return position;
  }

  /// Throws on a miss.
  template <class Query = Key, class Compiler = detail::ThisCompiler>
  std::int64_t operator[](const Query& query) const {
    const std::int64_t position = find(query);
    if (position < 0) throw Error(KEYLINK_OUT_OF_RANGE, "the key is not in the index");
    return position;
  }

  /// Writes the number of keys that come before each query. The index cannot be hashed.
  template <class Queries, class Positions>
  void lower_bound(const Queries& queries, Positions&& positions, Stream stream = {}) const {
    const auto from_zero = [](auto* table, auto* in, auto* out, void* on) {
      return keylink_lower_bound(table, in, 0, out, on);
    };
    this->bulk(from_zero, queries, positions, stream);
  }
  template <class Query = Key>
  std::int64_t lower_bound(const Query& query) const {
    std::int64_t position = 0;
    lower_bound(host_span(&query, 1), host_span(&position, 1));
    return position;
  }
};

Index(const Rule&, const Options& = {})->Index<std::uint64_t>;
template <class Keys, class = std::enable_if_t<detail::kIsRange<Keys>>>
Index(const Keys&, const Options& = {}) -> Index<ItemOf<const Keys&>>;
template <class Iterator, class = std::enable_if_t<detail::kIsIterator<Iterator>>>
Index(Iterator, Iterator, const Options& = {}) -> Index<detail::ValueOf<Iterator>>;

}  // namespace keylink
