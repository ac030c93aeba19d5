#pragma once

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

}  // namespace keylink
