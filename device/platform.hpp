// Everything that differs between nvcc, NVRTC, bare clang for NVPTX and host compilers.
#ifndef KEYLINK_DEVICE_PLATFORM_HPP
#define KEYLINK_DEVICE_PLATFORM_HPP

#if defined(__CUDACC__)
#define KEYLINK_FN __host__ __device__ __forceinline__
#else
#define KEYLINK_FN inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__) || defined(__NVPTX__)
#define KEYLINK_ON_GPU 1
#define KEYLINK_UNROLL _Pragma("unroll")
#define KEYLINK_NO_UNROLL _Pragma("unroll 1")
#else
#define KEYLINK_ON_GPU 0
#define KEYLINK_UNROLL
#define KEYLINK_NO_UNROLL
#endif

namespace keylink::device {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

/// Two words, low first: what one 16-byte load returns, and a 128-bit integer on every compiler.
struct u128 {
  u64 low, high;
};

KEYLINK_FN void copy_bytes(void* to, const void* from, u64 bytes) {
#if defined(__CUDACC_RTC__)
  memcpy(to, from, bytes);
#else
  __builtin_memcpy(to, from, bytes);
#endif
}

KEYLINK_FN u32 count_ones(u32 bits) {
#if defined(__CUDA_ARCH__)
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// `bits` is not 0.
KEYLINK_FN u32 leading_zeros(u64 bits) {
#if defined(__CUDA_ARCH__)
  return __clzll(i64(bits));
#else
  return __builtin_clzll(bits);
#endif
}

/// Shifts `word` left by up to 31 bits, and fills it from the top of `fill`.
KEYLINK_FN u32 shift_in(u32 word, u32 fill, u32 by) {
#if defined(__CUDA_ARCH__)
  return __funnelshift_l(fill, word, by);
#else
  return u32((u64{word} << 32 | fill) << by >> 32);
#endif
}

/// Shifts `word` right by `by` % 32 bits, and fills it from the bottom of `fill`.
KEYLINK_FN u32 shift_out(u32 fill, u32 word, u32 by) {
#if defined(__CUDA_ARCH__)
  return __funnelshift_r(word, fill, by);
#else
  return u32((u64{fill} << 32 | word) >> by % 32);
#endif
}

/// Stops the kernel, or the process on the CPU. PTX's `brkpt` and `trap` are one machine
/// instruction, but a `trap` anywhere in a kernel makes ptxas add two instructions to every load in
/// it.
KEYLINK_FN void trap() {
#if KEYLINK_ON_GPU
  asm volatile("brkpt;");
#else
  __builtin_trap();
#endif
}

/// Reads a u16, u32, u64 or u128 from an aligned address in a table that no running code writes to.
/// Without `volatile`, nvcc would lift the load above the test that guards it.
template <class T>
KEYLINK_FN T load(u64 address) {
  T value;
#if KEYLINK_ON_GPU
  if constexpr (sizeof(T) == 2) {
    asm volatile("ld.global.nc.u16 %0, [%1];" : "=h"(value) : "l"(address));
  } else if constexpr (sizeof(T) == 4) {
    asm volatile("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(address));
  } else if constexpr (sizeof(T) == 8) {
    asm volatile("ld.global.nc.u64 %0, [%1];" : "=l"(value) : "l"(address));
  } else {
    asm volatile("ld.global.nc.v2.u64 {%0, %1}, [%2];"
                 : "=l"(value.low), "=l"(value.high)
                 : "l"(address));
  }
#else
  copy_bytes(&value, reinterpret_cast<const void*>(address), sizeof value);
#endif
  return value;
}

/// The address of item `index` of an array. Left to itself, the compiler widens the index first and
/// takes six instructions for the address, not one.
template <class T>
KEYLINK_FN u64 item_address(u64 array, u32 index) {
#if KEYLINK_ON_GPU
  u64 address;
  asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(index), "n"(int(sizeof(T))), "l"(array));
  return address;
#else
  return array + index * sizeof(T);
#endif
}

/// The same word, but what is computed from it stays in its branch. Otherwise a user's loop would
/// hoist the masks of every layout, and hold them all in registers.
KEYLINK_FN u64 keep_here(u64 word) {
#if KEYLINK_ON_GPU
  asm volatile("" : "+l"(word));
#endif
  return word;
}

/// A word that is 0 only if `word` is. ptxas cannot see through it, so it lifts all that leads to
/// `word` out of a loop. Otherwise it holds the last steps' inputs in registers, and repeats those
/// steps in every round.
KEYLINK_FN u32 keep_whole(u32 word) {
#if KEYLINK_ON_GPU
  asm("brev.b32 %0, %0;" : "+r"(word));
#endif
  return word;
}

}  // namespace keylink::device

#endif
