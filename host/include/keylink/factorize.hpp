#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>

#include <keylink/index.hpp>

namespace keylink {

/// Indexes the distinct `keys` in order of first appearance, and writes each key's position in that
/// index to `codes`. The index's `key_at` gives the distinct keys.
template <class Hash = Builtin, class Equal = Builtin, class Keys, class Codes,
          class Compiler = detail::ThisCompiler>
auto factorize(const Keys& keys, Codes&& codes, const Options& options = {}) {
  using Key = ItemOf<const Keys&>;
  detail::Call call(options);
  detail::describe_keys<Compiler, Key, Hash, Equal>(call);
  const keylink_array in = span(keys).array();
  const keylink_array out = detail::output(codes);
  keylink_table* table = nullptr;
  call.check(keylink_factorize(&in, &out, call.options(), &table));
  return Index<Key, Hash, Equal>(Table(table));
}

enum class Ordering { first_appearance, ascending };

/// Writes the distinct `keys` to the start of `distinct`, and returns their number. `inverse` gets
/// each key's position among them, and `counts` how often each appears; either may be `nullptr`.
template <class Keys, class Distinct, class Inverse = std::nullptr_t, class Counts = std::nullptr_t,
          class Compiler = detail::ThisCompiler>
std::int64_t unique(const Keys& keys, Ordering ordering, Distinct&& distinct,
                    Inverse&& inverse = nullptr, Counts&& counts = nullptr,
                    const Options& options = {}) {
  detail::Call call(options);
  detail::describe_keys<Compiler, ItemOf<const Keys&>, Builtin, Builtin>(call);
  const auto optional = [](auto& output) -> std::optional<keylink_array> {
    if constexpr (std::is_null_pointer_v<std::decay_t<decltype(output)>>) {
      return std::nullopt;
    } else {
      return detail::output(output);
    }
  };
  const keylink_array in = span(keys).array();
  const keylink_array out = detail::output(distinct);
  const auto places = optional(inverse);
  const auto tallies = optional(counts);
  std::int64_t count = 0;
  call.check(keylink_unique(&in, ordering == Ordering::ascending, &out, places ? &*places : nullptr,
                            tallies ? &*tallies : nullptr, call.options(), &count));
  return count;
}

}  // namespace keylink
