// What the host asks of a kernel in kernels.cuh.
#ifndef KEYLINK_TESTS_JIT_OPERATION_HPP
#define KEYLINK_TESTS_JIT_OPERATION_HPP

enum Operation : int {
  kLookUp,    // queries to positions, or to values of up to 8 bytes
  kLastWord,  // queries to the last word of their 24-byte values
  kContains,
  kKeyAt,
};

constexpr unsigned long long kFallback = 0x0123456789abcdef;

#endif
