// What the host asks of a kernel in kernels.cuh.
#ifndef KEYLINK_TESTS_JIT_OPERATION_HPP
#define KEYLINK_TESTS_JIT_OPERATION_HPP

enum Operation : int {
  kLookUp,    // queries to positions, or to values of up to 8 bytes
  kLastWord,  // queries to the last word of their 24-byte values
  kContains,
  kKeyAt,
  kLookUpConcurrently,
  kErase,
  kCount,    // of a key's values, or of a table's slots and bytes
  kClearAt,  // every input is the address of memory for a table like this one
  kUpdate,   // plus a `keylink::Op`; item i brings the value kFallback * (i + operation)
};

/// What the kernels of mutable tables and multimaps write.
struct Answer {
  unsigned long long code;   // an outcome, a count or a slot's key
  unsigned long long value;  // for a multimap, a digest of the values in their order
};

constexpr unsigned long long kFallback = 0x0123456789abcdef;

#endif
