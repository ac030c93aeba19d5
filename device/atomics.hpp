// Access to tables that running code writes to. On a GPU the addresses are generic, so they may
// lead to shared memory, and the scope is the device.
#ifndef KEYLINK_DEVICE_ATOMICS_HPP
#define KEYLINK_DEVICE_ATOMICS_HPP

#include "bits.hpp"

namespace keylink::device {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
#define KEYLINK_SWAPS_PAIRS 1

/// Whether the pair held `expected`, and was replaced.
KEYLINK_FN bool swap_pair(u64 address, u128 expected, u128 pair) {
  u128 held;
  asm volatile(
      "{.reg .b128 expected, pair, held;"
      " mov.b128 expected, {%3, %4}; mov.b128 pair, {%5, %6};"
      " atom.cas.b128 held, [%2], expected, pair; mov.b128 {%0, %1}, held;}"
      : "=l"(held.low), "=l"(held.high)
      : "l"(address), "l"(expected.low), "l"(expected.high), "l"(pair.low), "l"(pair.high)
      : "memory");
  return held == expected;
}
#else
#define KEYLINK_SWAPS_PAIRS 0
#endif

#if KEYLINK_ON_GPU

/// Two words, of which the second is no older than the first: the GPU moves aligned 16 bytes as
/// one. Unless `concurrent`, they may come from a cache that misses the writes of this kernel.
KEYLINK_FN u128 load_pair(u64 address, bool concurrent) {
  u128 pair;
  if (concurrent) {
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
                 : "=l"(pair.low), "=l"(pair.high)
                 : "l"(address)
                 : "memory");
  } else {
    asm volatile("ld.v2.u64 {%0, %1}, [%2];"
                 : "=l"(pair.low), "=l"(pair.high)
                 : "l"(address)
                 : "memory");
  }
  return pair;
}

/// Whoever sees the new first word sees the new second.
KEYLINK_FN void store_pair(u64 address, u128 pair) {
  asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(pair.low), "l"(pair.high)
               : "memory");
}

/// May be stale.
KEYLINK_FN u32 load_half(u64 address) {
  u32 bits = 0;
  asm volatile("ld.u32 %0, [%1];" : "=r"(bits) : "l"(address));
  return bits;
}

KEYLINK_FN void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

/// These work on a word of 4 or 8 `bytes`, and those with a result give what it held.
KEYLINK_FN void store_word(u64 address, u32 bytes, u64 bits) {
  if (bytes == 8) {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" ::"l"(address), "l"(bits) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(address), "r"(u32(bits)) : "memory");
  }
}

KEYLINK_FN u64 compare_and_swap(u64 address, u32 bytes, u64 expected, u64 bits) {
  u64 wide = 0;
  u32 narrow = 0;
  if (bytes == 8) {
    asm volatile("atom.cas.b64 %0, [%1], %2, %3;"
                 : "=l"(wide)
                 : "l"(address), "l"(expected), "l"(bits)
                 : "memory");
  } else {
    asm volatile("atom.cas.b32 %0, [%1], %2, %3;"
                 : "=r"(narrow)
                 : "l"(address), "r"(u32(expected)), "r"(u32(bits))
                 : "memory");
  }
  return wide | narrow;
}

KEYLINK_FN u64 fetch_add(u64 address, u32 bytes, u64 bits) {
  u64 wide = 0;
  u32 narrow = 0;
  if (bytes == 8) {
    asm volatile("atom.add.u64 %0, [%1], %2;" : "=l"(wide) : "l"(address), "l"(bits) : "memory");
  } else {
    asm volatile("atom.add.u32 %0, [%1], %2;"
                 : "=r"(narrow)
                 : "l"(address), "r"(u32(bits))
                 : "memory");
  }
  return wide | narrow;
}

KEYLINK_FN u64 fetch_add_float(u64 address, u32 bytes, u64 bits) {
  double wide = 0;
  float narrow = 0;
  if (bytes == 8) {
    asm volatile("atom.add.f64 %0, [%1], %2;"
                 : "=d"(wide)
                 : "l"(address), "d"(from_bits<double>(bits))
                 : "memory");
  } else {
    asm volatile("atom.add.f32 %0, [%1], %2;"
                 : "=f"(narrow)
                 : "l"(address), "f"(from_bits<float>(bits))
                 : "memory");
  }
  return to_bits(wide) | to_bits(narrow);
}

#else

using AliasedWord __attribute__((may_alias)) = u64;
using AliasedHalf __attribute__((may_alias)) = u32;

KEYLINK_FN u128 load_pair(u64 address, bool /*concurrent*/) {
  const auto* words = reinterpret_cast<const AliasedWord*>(address);
  const u64 low = __atomic_load_n(words, __ATOMIC_ACQUIRE);
  return {low, __atomic_load_n(words + 1, __ATOMIC_ACQUIRE)};
}

KEYLINK_FN void store_word(u64 address, u32 bytes, u64 bits) {
  if (bytes == 8)
    return __atomic_store_n(reinterpret_cast<AliasedWord*>(address), bits, __ATOMIC_RELEASE);
  __atomic_store_n(reinterpret_cast<AliasedHalf*>(address), u32(bits), __ATOMIC_RELEASE);
}

KEYLINK_FN void store_pair(u64 address, u128 pair) {
  store_word(address + 8, 8, pair.high);
  store_word(address, 8, pair.low);
}

KEYLINK_FN u32 load_half(u64 address) {
  return __atomic_load_n(reinterpret_cast<const AliasedHalf*>(address), __ATOMIC_ACQUIRE);
}

/// Here every load acquires and every store releases.
KEYLINK_FN void fence() {}

KEYLINK_FN u64 compare_and_swap(u64 address, u32 bytes, u64 expected, u64 bits) {
  if (bytes == 8)
    return __sync_val_compare_and_swap(reinterpret_cast<AliasedWord*>(address), expected, bits);
  return __sync_val_compare_and_swap(reinterpret_cast<AliasedHalf*>(address), u32(expected),
                                     u32(bits));
}

KEYLINK_FN u64 fetch_add(u64 address, u32 bytes, u64 bits) {
  if (bytes == 8) return __sync_fetch_and_add(reinterpret_cast<AliasedWord*>(address), bits);
  return __sync_fetch_and_add(reinterpret_cast<AliasedHalf*>(address), u32(bits));
}

KEYLINK_FN u64 fetch_add_float(u64 address, u32 bytes, u64 bits) {
  for (u64 expected = 0;;) {
    const u64 sum = bytes == 8 ? to_bits(from_bits<double>(expected) + from_bits<double>(bits))
                               : to_bits(from_bits<float>(expected) + from_bits<float>(bits));
    const u64 held = compare_and_swap(address, bytes, expected, sum);
    if (held == expected) return held;
    expected = held;
  }
}

#endif

}  // namespace keylink::device

#endif
