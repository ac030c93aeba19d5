// Defines the functions that <keylink/exports.h> declares. NVRTC and clang compile this file once
// for each module, chosen as in -DKEYLINK_MODULE_index_64=KEYLINK_CHOSEN. A module for one
// shape of table also defines KEYLINK_SHAPE, and KEYLINK_SYMBOL for names of its own.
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
#define KEYLINK_VIEW Shape::apply(*static_cast<const keylink_view*>(view))
#define KEYLINK_CHECKED_VIEW Shape::assume(*static_cast<const keylink_view*>(view))
#define KEYLINK_BODY(result, name, ...) KEYLINK_EXPORT result KEYLINK_SYMBOL(name)(const View* view, __VA_ARGS__)

// A query, as the arguments of the functions in operations.hpp.
#define KEYLINK_PASS_SCALAR Integer::from(key)
#define KEYLINK_PASS_PAIR join(low, high)
#define KEYLINK_PASS_ROW row, bytes

#define KEYLINK_DEFINE_KEY_AT_SCALAR(name, T) \
  KEYLINK_BODY(T, name, i64 at) { return integer_at<T>(KEYLINK_VIEW, at); }
#define KEYLINK_DEFINE_KEY_AT_PAIR(name, T) \
  KEYLINK_BODY(void, name, i64 at, void* key) { pair_at<T>(KEYLINK_VIEW, at, key); }
#define KEYLINK_DEFINE_KEY_AT_ROW(name, T) \
  KEYLINK_BODY(void, name, i64 at, T* row, unsigned bytes) { row_at(KEYLINK_VIEW, at, row, bytes); }

#define KEYLINK_DEFINE_index(suffix, shape, T)                                                     \
  KEYLINK_BODY(i64, index_find_##suffix, KEYLINK_QUERY_##shape(T)) {                               \
    return position(KEYLINK_CHECKED_VIEW, look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape));            \
  }                                                                                                \
  KEYLINK_BODY(int, index_contains_##suffix, KEYLINK_QUERY_##shape(T)) {                           \
    return look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape).found;                                      \
  }                                                                                                \
  KEYLINK_DEFINE_KEY_AT_##shape(index_key_at_##suffix, T)                                          \
  KEYLINK_ORDERED_##shape(KEYLINK_BODY(i64, index_lower_bound_##suffix, KEYLINK_QUERY_##shape(T)) { \
    return keys_before(KEYLINK_VIEW, KEYLINK_PASS_##shape);                                        \
  })

#define KEYLINK_DEFINE_map(suffix, shape, T)                                                       \
  KEYLINK_BODY(u64, map_get_##suffix, KEYLINK_QUERY_##shape(T), u64 fallback) {                    \
    return value_or(KEYLINK_CHECKED_VIEW, look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape), fallback);  \
  }                                                                                                \
  KEYLINK_BODY(u64, map_address_##suffix, KEYLINK_QUERY_##shape(T)) {                              \
    return address_or_zero(KEYLINK_CHECKED_VIEW, look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape));     \
  }                                                                                                \
  KEYLINK_BODY(int, map_contains_##suffix, KEYLINK_QUERY_##shape(T)) {                             \
    return look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape).found;                                      \
  }                                                                                                \
  KEYLINK_DEFINE_KEY_AT_##shape(map_key_at_##suffix, T)

#define KEYLINK_DEFINE_hash(suffix, shape, T)                                                      \
  KEYLINK_BODY(int, hash_update_##suffix, KEYLINK_QUERY_##shape(T), u64 bits, int op, void* out) { \
    return update(KEYLINK_VIEW, entry(KEYLINK_VIEW, KEYLINK_PASS_##shape), bits, op, out);         \
  }                                                                                                \
  KEYLINK_BODY(int, hash_find_##suffix, KEYLINK_QUERY_##shape(T), int concurrent, void* out) {     \
    return find(KEYLINK_VIEW, entry(KEYLINK_VIEW, KEYLINK_PASS_##shape), concurrent != 0, out);    \
  }                                                                                                \
  KEYLINK_BODY(int, hash_erase_##suffix, KEYLINK_QUERY_##shape(T)) {                               \
    return erase(KEYLINK_VIEW, entry(KEYLINK_VIEW, KEYLINK_PASS_##shape));                         \
  }

#define KEYLINK_DEFINE_slots(suffix, shape, T)                                                     \
  KEYLINK_EXPORT i64 keylink_slots_count(const View* view) { return slot_count(KEYLINK_VIEW); }    \
  KEYLINK_EXPORT i64 keylink_slots_bytes(const View* view) { return slot_bytes(KEYLINK_VIEW); }    \
  KEYLINK_BODY(int, slots_read, i64 slot, void* out) { return read_slot(KEYLINK_VIEW, slot, out); }\
  KEYLINK_BODY(void, slots_place, void* memory, void* out) { place(KEYLINK_VIEW, memory, out); }   \
  KEYLINK_BODY(void, slots_clear, i64 thread, i64 threads) { clear(KEYLINK_VIEW, thread, threads); }

#define KEYLINK_DEFINE_multimap(suffix, shape, T)                                                  \
  KEYLINK_BODY(i64, multimap_count_##suffix, KEYLINK_QUERY_##shape(T)) {                           \
    u64 unused = 0;                                                                                \
    return range(KEYLINK_VIEW, look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape), &unused);              \
  }                                                                                                \
  KEYLINK_BODY(i64, multimap_range_##suffix, KEYLINK_QUERY_##shape(T), void* out) {                \
    return range(KEYLINK_VIEW, look_up(KEYLINK_VIEW, KEYLINK_PASS_##shape), out);                  \
  }

#define KEYLINK_DEFINE_counter(suffix, shape, T)                                                   \
  KEYLINK_BODY(void, counter_add_##suffix, KEYLINK_QUERY_##shape(T)) {                             \
    count(KEYLINK_VIEW, KEYLINK_PASS_##shape);                                                     \
  }

#define KEYLINK_DEFINE_builder(suffix, shape, T)                                                   \
  KEYLINK_BODY(int, builder_insert_##suffix, KEYLINK_QUERY_##shape(T), const void* value,          \
               unsigned value_bytes) {                                                             \
    return append(KEYLINK_VIEW, KEYLINK_PASS_##shape, value, value_bytes);                         \
  }

#define KEYLINK_DEFINE(kind, ...) KEYLINK_DEFINE_##kind(__VA_ARGS__)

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
