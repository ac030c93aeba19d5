// Tables under a user's hash and equality. Only the user's compiler can call those, so the loops
// that need them live here, and the library calls back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include <keylink/detail/compiler.hpp>
#include <keylink/detail/padding.hpp>
#include <keylink/device/views.hpp>
#include <keylink/options.hpp>

namespace keylink::detail {

template <class Key, class Hash>
struct HashRow {
  const Key* rows;
  std::uint64_t* hashes;
  KEYLINK_FN void operator()(std::int64_t i) const { hashes[i] = Hash{}(rows[i]); }
};

template <class Key, class Equal>
struct CompareRow {
  const Key* rows;
  const std::int64_t* other;
  std::uint8_t* same;
  KEYLINK_FN void operator()(std::int64_t i) const {
    same[i] = other[i] == i || Equal{}(rows[i], rows[other[i]]);
  }
};

template <class Compiler, class Function>
std::int32_t on_rows(void* call, const keylink_array* rows, void* stream, Function apply) {
  return Call::guard(call, [&] {
    Compiler::for_each(rows->device, static_cast<CUstream_st*>(stream), rows->count, apply);
    return true;
  });
}

/// Tells a build how keys compare.
template <class Compiler, class Key, class Hash, class Equal>
void describe_keys(Call& call) {
  if constexpr (std::is_same_v<Hash, Builtin>) {
    call.options()->row_mask = member_mask<Key>();
  } else {
    static_assert(
        std::is_empty_v<Hash> && std::is_empty_v<Equal>,
        "KeyLink: a hash and an equality cannot have state, as a view has no room for it");
    keylink_row_functions& functions = call.options()->row_functions;
    functions.context = &call;
    functions.hash = [](void* context, const keylink_array* rows, std::uint64_t* hashes,
                        void* stream) {
      return on_rows<Compiler>(context, rows, stream,
                               HashRow<Key, Hash>{static_cast<const Key*>(rows->data), hashes});
    };
    functions.equal = [](void* context, const keylink_array* rows, const std::int64_t* other,
                         std::uint8_t* same, void* stream) {
      const auto* keys = static_cast<const Key*>(rows->data);
      return on_rows<Compiler>(context, rows, stream, CompareRow<Key, Equal>{keys, other, same});
    };
  }
}

template <class Query, class Result, class Lookup>
struct LookUpEach {
  const Query* queries;
  Result* results;
  Lookup lookup;
  KEYLINK_FN void operator()(std::int64_t i) const { results[i] = Result(lookup(queries[i])); }
};

/// A bulk lookup by `lookup(query)`, on the table's `device`.
template <class Compiler, class Query, class Result, class Lookup>
void look_up_each(Device device, Span<Query> queries, Span<Result> results, Stream stream,
                  const Lookup& lookup) {
  const std::size_t count = queries.size();
  if (results.size() != count) {
    throw Error(KEYLINK_INVALID_ARGUMENT, "there are " + std::to_string(count) +
                                              " queries but room for " +
                                              std::to_string(results.size()) + " results");
  }
  std::optional<Array<std::remove_const_t<Query>>> in;
  std::optional<Array<Result>> out;
  if (queries.device() != device || queries.stride() != sizeof(Query)) {
    keylink::copy(queries, in.emplace(count, device, stream), stream);
  }
  if (results.device() != device || results.stride() != sizeof(Result)) {
    out.emplace(count, device, stream);
  }
  Compiler::for_each(device, stream, static_cast<std::int64_t>(count),
                     LookUpEach<Query, Result, Lookup>{in ? in->data() : queries.data(),
                                                       out ? out->data() : results.data(), lookup});
  if (out) keylink::copy(*out, results, stream);
}

}  // namespace keylink::detail
