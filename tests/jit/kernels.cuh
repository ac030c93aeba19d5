// A kernel for each kind of table and type of query, which between them call every export. With
// WITH_HEADER they use the typed views instead. NVRTC, clang and the host compiler all read this.
#ifdef WITH_HEADER
#include <keylink/device/views.hpp>
#else
#include <keylink/exports.h>
#endif
#include "operation.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses,modernize-avoid-c-arrays,performance-no-int-to-ptr)
using u64 = unsigned long long;

#if defined(__CUDACC_RTC__)
#define FIRST (blockIdx.x * blockDim.x + threadIdx.x)
#define STEP (gridDim.x * blockDim.x)
#elif defined(__CUDA__)
#define FIRST \
  (__nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x())
#define STEP (__nvvm_read_ptx_sreg_nctaid_x() * __nvvm_read_ptx_sreg_ntid_x())
#else
#define FIRST 0
#define STEP 1
#define __global__
#endif

template <class High>
struct Pair {
  u64 low;
  High high;
};
template <class T, int N>
struct Row {
  T items[N];
};
using Row7 = Row<unsigned char, 7>;
using Row12 = Row<int, 3>;
using Row40 = Row<u64, 5>;
using Large = Row<u64, 3>;

// clang-format off
#define QUERY_SCALAR key
#define QUERY_PAIR key.low, key.high
#define QUERY_ROW &key, sizeof key
#define KEY_AT_SCALAR(function) key = function(&view, position)
#define KEY_AT_PAIR(function) function(&view, position, &key)
#define KEY_AT_ROW(function) function(&view, position, &key, sizeof key)

#ifdef WITH_HEADER
#define INT128(sign) sign __int128
#define TYPED_index(Key) keylink::IndexView<Key>{{view}}
#define TYPED_map(Key) keylink::FrozenMapView<Key, u64>{{view}}
#define LOOK_UP_index(suffix, shape, Key) result = TYPED_index(Key).find(key)
#define LOOK_UP_map(suffix, shape, Key)                                               \
  result = operation == kLookUp                                                              \
      ? TYPED_map(Key).get(key, kFallback)                                                   \
      : keylink::FrozenMapView<Key, Large>{{view}}.get(key, Large{{0, 0, kFallback}}).items[2]
#define CONTAINS(kind, suffix, shape, Key) result = TYPED_##kind(Key).contains(key)
#define KEY_AT(kind, suffix, shape, Key) key = TYPED_##kind(Key).key_at(position)
#else
#define INT128(sign) Pair<sign long long>
#define LOOK_UP_index(suffix, shape, Key) \
  result = keylink_index_find_##suffix(&view, QUERY_##shape)
#define LOOK_UP_map(suffix, shape, Key)                                               \
  if (operation == kLookUp) {                                                                \
    result = keylink_map_get_##suffix(&view, QUERY_##shape, kFallback);              \
  } else {                                                                                   \
    const u64 address = keylink_map_address_##suffix(&view, QUERY_##shape);          \
    result = address != 0 ? reinterpret_cast<const Large*>(address)->items[2] : kFallback;   \
  }
#define CONTAINS(kind, suffix, shape, Key) \
  result = keylink_##kind##_contains_##suffix(&view, QUERY_##shape)
#define KEY_AT(kind, suffix, shape, Key) \
  KEY_AT_##shape(keylink_##kind##_key_at_##suffix)
#endif

#ifdef WITH_HEADER
#define TYPED_hash(Key) keylink::HashMapView<Key, u64>{{{}, view}}
#define TYPED_multimap(Key) keylink::MultiMapView<Key, u64>{{view}}
#define UPDATE(suffix, shape, Key, bits, op)                                \
  const auto updated = TYPED_hash(Key).update(key, bits, keylink::Op(op));  \
  answer = {u64(updated.status), updated.value}
#define FIND(suffix, shape, Key, concurrent) \
  TYPED_hash(Key).find(key, answer.value, keylink::Reads(concurrent))
#define ERASE(suffix, shape, Key) TYPED_hash(Key).erase(key)
#define COUNT(suffix, shape, Key) TYPED_multimap(Key).count(key)
#define RANGE(suffix, shape, Key)                        \
  const auto range = TYPED_multimap(Key).equal_range(key); \
  answer.code = range.size();                            \
  const u64* values = range.begin()
#define ADD(suffix, shape, Key) keylink::DistinctCounterView<Key>{view}.add(key)
#define APPEND(suffix, shape, Key, value) keylink::MultiMapBuilderView<Key, u64>{view}.insert(key, value)
#define SLOT_COUNT TYPED_hash(u64).slot_count()
#define SLOT_BYTES TYPED_hash(u64).bytes_for(TYPED_hash(u64).capacity())
#define READ_SLOT(slot, words) TYPED_hash(u64).read_slot(slot, words[0], words[2])
#define CLEAR_AT(memory) TYPED_hash(u64).placed_at(memory).clear(i, count)
#else
#define UPDATE(suffix, shape, Key, bits, op) \
  answer.code = keylink_hash_update_##suffix(&view, QUERY_##shape, bits, op, &answer.value)
#define FIND(suffix, shape, Key, concurrent) \
  keylink_hash_find_##suffix(&view, QUERY_##shape, concurrent, &answer.value)
#define ERASE(suffix, shape, Key) keylink_hash_erase_##suffix(&view, QUERY_##shape)
#define COUNT(suffix, shape, Key) keylink_multimap_count_##suffix(&view, QUERY_##shape)
#define RANGE(suffix, shape, Key)                                                \
  u64 address = 0;                                                               \
  answer.code = keylink_multimap_range_##suffix(&view, QUERY_##shape, &address); \
  const auto* values = reinterpret_cast<const u64*>(address)
#define ADD(suffix, shape, Key) keylink_counter_add_##suffix(&view, QUERY_##shape)
#define APPEND(suffix, shape, Key, value) \
  keylink_builder_insert_##suffix(&view, QUERY_##shape, &value, sizeof value)
#define SLOT_COUNT keylink_slots_count(&view)
#define SLOT_BYTES keylink_slots_bytes(&view)
#define READ_SLOT(slot, words) keylink_slots_read(&view, slot, words)
#define CLEAR_AT(memory)                        \
  keylink_view placed;                          \
  keylink_slots_place(&view, memory, &placed);  \
  keylink_slots_clear(&placed, i, count)
#endif

// What each kind's kernel does for item i. Keys and answers are local variables throughout, and
// must stay in registers.
#define ITEM_index(...) ITEM_keyed(index, __VA_ARGS__)
#define ITEM_map(...) ITEM_keyed(map, __VA_ARGS__)
#define ITEM_keyed(kind, suffix, shape, Key)                         \
  Key key;                                                           \
  if (operation == kKeyAt) {                                         \
    const long long position = static_cast<const long long*>(in)[i]; \
    KEY_AT(kind, suffix, shape, Key);                                \
    static_cast<Key*>(out)[i] = key;                                 \
    continue;                                                        \
  }                                                                  \
  key = static_cast<const Key*>(in)[i];                              \
  u64 result = 0;                                                    \
  if (operation == kContains) {                                      \
    CONTAINS(kind, suffix, shape, Key);                              \
  } else {                                                           \
    LOOK_UP_##kind(suffix, shape, Key);                              \
  }                                                                  \
  static_cast<u64*>(out)[i] = result;

#define ITEM_hash(suffix, shape, Key)                                              \
  const Key key = static_cast<const Key*>(in)[i];                                  \
  Answer answer{};                                                                 \
  if (operation >= kUpdate) {                                                      \
    UPDATE(suffix, shape, Key, kFallback * (i + operation), operation - kUpdate);  \
  } else if (operation == kErase) {                                                \
    answer.code = ERASE(suffix, shape, Key);                                       \
  } else {                                                                         \
    answer.code = FIND(suffix, shape, Key, operation == kLookUpConcurrently);      \
  }                                                                                \
  static_cast<Answer*>(out)[i] = answer;

#define ITEM_multimap(suffix, shape, Key)                                                  \
  const Key key = static_cast<const Key*>(in)[i];                                          \
  Answer answer{};                                                                         \
  if (operation == kCount) {                                                               \
    answer.code = COUNT(suffix, shape, Key);                                               \
  } else {                                                                                 \
    RANGE(suffix, shape, Key);                                                             \
    for (u64 j = 0; j < answer.code; ++j) answer.value = answer.value * kFallback + values[j]; \
  }                                                                                        \
  static_cast<Answer*>(out)[i] = answer;

#define ITEM_counter(suffix, shape, Key)          \
  const Key key = static_cast<const Key*>(in)[i]; \
  ADD(suffix, shape, Key);                        \
  static_cast<int*>(out)[i] = operation;

#define ITEM_builder(suffix, shape, Key)          \
  const Key key = static_cast<const Key*>(in)[i]; \
  const u64 value = kFallback * (i + operation);  \
  static_cast<int*>(out)[i] = int(APPEND(suffix, shape, Key, value));

#define ITEM_slots(suffix, shape, Key)                                             \
  const u64 given = static_cast<const u64*>(in)[i];                                \
  Answer answer{};                                                                 \
  if (operation == kCount) {                                                       \
    answer = {u64(SLOT_COUNT), u64(SLOT_BYTES)};                                   \
  } else if (operation == kClearAt) {                                              \
    CLEAR_AT(reinterpret_cast<void*>(given));                                      \
  } else {                                                                         \
    u64 words[3] = {};                                                             \
    if (READ_SLOT(given, words)) answer = {words[0] + words[1] * kFallback, words[2]}; \
  }                                                                                \
  static_cast<Answer*>(out)[i] = answer;

#define KERNEL(kind, name, suffix, shape, Key)                                     \
  extern "C" __global__ void kind##_##name(keylink_view view, Operation operation, \
                                           const void* in, void* out, int count) { \
    for (int i = FIRST; i < count; i += STEP) {                                    \
      ITEM_##kind(suffix, shape, Key)                                              \
    }                                                                              \
  }

#define SCALAR(kind, suffix, Key) KERNEL(kind, suffix, suffix, SCALAR, Key)
#define KERNELS_32(kind) SCALAR(kind, u32, unsigned) SCALAR(kind, i32, int)
#define KERNELS_64(kind) SCALAR(kind, u64, u64) SCALAR(kind, i64, long long)
#define KERNELS_128(kind) \
  KERNEL(kind, u128, u128, PAIR, INT128(unsigned)) KERNEL(kind, i128, i128, PAIR, INT128(signed))
#define SHORT_ROWS(kind) KERNEL(kind, row7, row, ROW, Row7) KERNEL(kind, row12, row, ROW, Row12)
#define ALL_ROWS(kind) SHORT_ROWS(kind) KERNEL(kind, row40, row, ROW, Row40)
#define ROWS_index ALL_ROWS
#define ROWS_map ALL_ROWS
#define ROWS_hash SHORT_ROWS
#define ROWS_multimap ALL_ROWS
#define ROWS_counter ALL_ROWS
#define ROWS_builder ALL_ROWS
#define KERNELS_row(kind) ROWS_##kind(kind)
#define KERNELS_any(kind) KERNEL(kind, any, any, NONE, void)
#define EVERY_WIDTH(kind) KERNELS_32(kind) KERNELS_64(kind) KERNELS_128(kind) KERNELS_row(kind)

// One of each shape and kind, for the routes that take seconds to assemble each kernel.
#define SAMPLE                                                                        \
  SCALAR(index, i32, int) KERNEL(index, u128, u128, PAIR, INT128(unsigned))           \
  KERNEL(index, row7, row, ROW, Row7)                                                 \
  SCALAR(map, u64, u64) KERNEL(map, row12, row, ROW, Row12)                           \
  SCALAR(hash, i32, int) SCALAR(hash, u64, u64) KERNEL(hash, row12, row, ROW, Row12)  \
  SCALAR(multimap, u64, u64) SCALAR(counter, u64, u64) KERNELS_any(slots)             \
  SCALAR(builder, u64, u64)

// CHOSEN is SAMPLE, or one module's kernels, such as KERNELS_64(index).
#ifdef CHOSEN
CHOSEN
#else
EVERY_WIDTH(index) EVERY_WIDTH(map) EVERY_WIDTH(hash) EVERY_WIDTH(multimap) EVERY_WIDTH(counter)
EVERY_WIDTH(builder) KERNELS_any(slots)
#endif
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,modernize-avoid-c-arrays,performance-no-int-to-ptr)
