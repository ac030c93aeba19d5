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
#define TABLE_VIEW &view
#define TABLE_BLOCK view.words[0]
#define QUERY_SCALAR key
#define QUERY_PAIR key.low, key.high
#define QUERY_ROW &key, sizeof key
#define KEY_AT_SCALAR(function, table) key = function(table, position)
#define KEY_AT_PAIR(function, table) function(table, position, &key)
#define KEY_AT_ROW(function, table) function(table, position, &key, sizeof key)

#ifdef WITH_HEADER
#define INT128(sign) sign __int128
#define TYPED_index(Key) keylink::IndexView<Key>{{view}}
#define TYPED_map(Key) keylink::FrozenMapView<Key, u64>{{view}}
#define LOOK_UP_index(suffix, table, shape, Key) result = TYPED_index(Key).find(key)
#define LOOK_UP_map(suffix, table, shape, Key)                                               \
  result = operation == kLookUp                                                              \
      ? TYPED_map(Key).get(key, kFallback)                                                   \
      : keylink::FrozenMapView<Key, Large>{{view}}.get(key, Large{{0, 0, kFallback}}).items[2]
#define CONTAINS(kind, suffix, table, shape, Key) result = TYPED_##kind(Key).contains(key)
#define KEY_AT(kind, suffix, table, shape, Key) key = TYPED_##kind(Key).key_at(position)
#else
#define INT128(sign) Pair<sign long long>
#define LOOK_UP_index(suffix, table, shape, Key) \
  result = keylink_index_find_##suffix(TABLE_##table, QUERY_##shape)
#define LOOK_UP_map(suffix, table, shape, Key)                                               \
  if (operation == kLookUp) {                                                                \
    result = keylink_map_get_##suffix(TABLE_##table, QUERY_##shape, kFallback);              \
  } else {                                                                                   \
    const u64 address = keylink_map_address_##suffix(TABLE_##table, QUERY_##shape);          \
    result = address != 0 ? reinterpret_cast<const Large*>(address)->items[2] : kFallback;   \
  }
#define CONTAINS(kind, suffix, table, shape, Key) \
  result = keylink_##kind##_contains_##suffix(TABLE_##table, QUERY_##shape)
#define KEY_AT(kind, suffix, table, shape, Key) \
  KEY_AT_##shape(keylink_##kind##_key_at_##suffix, TABLE_##table)
#endif

// `key` is a local variable throughout, and must stay in registers.
#define KERNEL(kind, name, suffix, table, shape, Key)                                        \
  extern "C" __global__ void kind##_##name(keylink_view view, Operation operation,           \
                                           const void* in, void* out, int count) {           \
    for (int i = FIRST; i < count; i += STEP) {                                              \
      Key key;                                                                               \
      if (operation == kKeyAt) {                                                             \
        const long long position = static_cast<const long long*>(in)[i];                     \
        KEY_AT(kind, suffix, table, shape, Key);                                             \
        static_cast<Key*>(out)[i] = key;                                                     \
        continue;                                                                            \
      }                                                                                      \
      key = static_cast<const Key*>(in)[i];                                                  \
      u64 result = 0;                                                                        \
      if (operation == kContains) {                                                          \
        CONTAINS(kind, suffix, table, shape, Key);                                           \
      } else {                                                                               \
        LOOK_UP_##kind(suffix, table, shape, Key);                                           \
      }                                                                                      \
      static_cast<u64*>(out)[i] = result;                                                    \
    }                                                                                        \
  }

#ifdef WITH_HEADER
#define SCALAR(kind, suffix, Key) KERNEL(kind, suffix, suffix, VIEW, SCALAR, Key)
#else
#define SCALAR(kind, suffix, Key)                 \
  KERNEL(kind, suffix, suffix, VIEW, SCALAR, Key) \
  KERNEL(kind, block_##suffix, block_##suffix, BLOCK, SCALAR, Key)
#endif

#define KERNELS_32(kind) SCALAR(kind, u32, unsigned) SCALAR(kind, i32, int)
#define KERNELS_64(kind) SCALAR(kind, u64, u64) SCALAR(kind, i64, long long)
#define KERNELS_128(kind)                                 \
  KERNEL(kind, u128, u128, VIEW, PAIR, INT128(unsigned))  \
  KERNEL(kind, i128, i128, VIEW, PAIR, INT128(signed))
#define KERNELS_row(kind)                     \
  KERNEL(kind, row7, row, VIEW, ROW, Row7)    \
  KERNEL(kind, row12, row, VIEW, ROW, Row12)  \
  KERNEL(kind, row40, row, VIEW, ROW, Row40)

// One of each shape, for the routes that take seconds to assemble each kernel.
#define SAMPLE                                               \
  KERNEL(index, i32, i32, VIEW, SCALAR, int)                 \
  KERNEL(index, block_u64, block_u64, BLOCK, SCALAR, u64)    \
  KERNEL(index, u128, u128, VIEW, PAIR, INT128(unsigned))    \
  KERNEL(index, row7, row, VIEW, ROW, Row7)                  \
  KERNEL(map, u64, u64, VIEW, SCALAR, u64)                   \
  KERNEL(map, row12, row, VIEW, ROW, Row12)

// CHOSEN is SAMPLE, or one module's kernels, such as KERNELS_64(index).
#ifdef CHOSEN
CHOSEN
#else
KERNELS_32(index) KERNELS_64(index) KERNELS_128(index) KERNELS_row(index)
KERNELS_32(map) KERNELS_64(map) KERNELS_128(map) KERNELS_row(map)
#endif
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,modernize-avoid-c-arrays,performance-no-int-to-ptr)
