// Defines the functions that <keylink/exports.h> declares. NVRTC and clang compile this file once
// for each module, chosen as in -DKEYLINK_MODULE_index_64=KEYLINK_CHOSEN.
#define KEYLINK_NO_DECLARATIONS
#include <keylink/exports.h>

// With internal linkage, not even a constant is shared with another module or with the caller.
namespace {
#include "operations.hpp"
}  // namespace

using keylink::device::i64;
using keylink::device::u64;
using namespace keylink::exported;

// `View` is the pointee of a view parameter. Julia can pass no typed pointer but i8*.
#if defined(__CUDACC__)
#define KEYLINK_EXPORT extern "C" __device__
using View = keylink_view;
#else
#define KEYLINK_EXPORT extern "C" __attribute__((always_inline))
using View = void;
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define KEYLINK_VIEW *static_cast<const keylink_view*>(view)
#define KEYLINK_BLOCK keylink::device::view_at(block)

#define KEYLINK_MATCH_SCALAR match_integer(table, key)
#define KEYLINK_MATCH_PAIR match_pair(table, low, high)
#define KEYLINK_MATCH_ROW keylink::device::lookup_row(table, row, bytes)

#define KEYLINK_DEFINE_index(suffix, source, view, shape, T)                                    \
  KEYLINK_EXPORT i64 keylink_index_find_##suffix(source, KEYLINK_QUERY_##shape(T)) {            \
    const keylink_view& table = view;                                                           \
    return position(table, KEYLINK_MATCH_##shape);                                              \
  }                                                                                             \
  KEYLINK_EXPORT int keylink_index_contains_##suffix(source, KEYLINK_QUERY_##shape(T)) {        \
    const keylink_view& table = view;                                                           \
    return KEYLINK_MATCH_##shape.found;                                                         \
  }

#define KEYLINK_DEFINE_map(suffix, source, view, shape, T)                                      \
  KEYLINK_EXPORT u64 keylink_map_get_##suffix(source, KEYLINK_QUERY_##shape(T), u64 fallback) { \
    const keylink_view& table = view;                                                           \
    return value_or(table, KEYLINK_MATCH_##shape, fallback);                                    \
  }                                                                                             \
  KEYLINK_EXPORT u64 keylink_map_address_##suffix(source, KEYLINK_QUERY_##shape(T)) {           \
    const keylink_view& table = view;                                                           \
    return address_or_zero(table, KEYLINK_MATCH_##shape);                                       \
  }                                                                                             \
  KEYLINK_EXPORT int keylink_map_contains_##suffix(source, KEYLINK_QUERY_##shape(T)) {          \
    const keylink_view& table = view;                                                           \
    return KEYLINK_MATCH_##shape.found;                                                         \
  }

#define KEYLINK_DEFINE_SCALAR(kind, suffix, T)                                                  \
  KEYLINK_EXPORT T keylink_##kind##_key_at_##suffix(const View* view, i64 at) {                 \
    return integer_at<T>(KEYLINK_VIEW, at);                                                     \
  }                                                                                             \
  KEYLINK_EXPORT T keylink_##kind##_key_at_block_##suffix(u64 block, i64 at) {                  \
    return integer_at<T>(KEYLINK_BLOCK, at);                                                    \
  }                                                                                             \
  KEYLINK_DEFINE_##kind(block_##suffix, u64 block, KEYLINK_BLOCK, SCALAR, T)

#define KEYLINK_DEFINE_PAIR(kind, suffix, T)                                                    \
  KEYLINK_EXPORT void keylink_##kind##_key_at_##suffix(const View* view, i64 at, void* key) {   \
    pair_at<T>(KEYLINK_VIEW, at, key);                                                          \
  }

#define KEYLINK_DEFINE_ROW(kind, suffix, T)                                                     \
  KEYLINK_EXPORT void keylink_##kind##_key_at_##suffix(const View* view, i64 at, T* row,        \
                                                       unsigned bytes) {                        \
    row_at(KEYLINK_VIEW, at, row, bytes);                                                       \
  }

#define KEYLINK_DEFINE(kind, suffix, shape, T)                                                  \
  KEYLINK_DEFINE_##kind(suffix, const View* view, KEYLINK_VIEW, shape, T)                       \
  KEYLINK_DEFINE_##shape(kind, suffix, T)

// The chosen module's macro expands to two arguments, which puts KEYLINK_DEFINE second.
#define KEYLINK_CHOSEN ~, KEYLINK_DEFINE
#define KEYLINK_SKIP(...)
#define KEYLINK_SECOND(first, second, ...) second
#define KEYLINK_PICK(...) KEYLINK_SECOND(__VA_ARGS__)
#define KEYLINK_DEFINE_IF_CHOSEN(kind, width, ...) \
  KEYLINK_PICK(KEYLINK_MODULE_##kind##_##width, KEYLINK_SKIP, ~)(kind, __VA_ARGS__)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

KEYLINK_EXPORTS(KEYLINK_DEFINE_IF_CHOSEN)
