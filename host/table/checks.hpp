// What the checkers of loaded tables share.
#pragma once

#include "runtime/parallel.hpp"
#include "runtime/status.hpp"
#include "table/block.hpp"

namespace keylink::host {

[[noreturn]] inline void fail_as_damaged(const char* fault) {
  fail(KEYLINK_BAD_TABLE, "the table is damaged: ", fault);
}

inline void require(bool holds, const char* fault) {
  if (!holds) fail_as_damaged(fault);
}

/// Whether an aligned array of `count` items at `offset` lies between the header and the block's
/// end.
inline bool holds_array(const Header& header, u64 offset, u64 count, u64 bytes_each) {
  return offset >= sizeof header && offset % kArrayAlignment == 0 && offset <= header.bytes &&
         count <= (header.bytes - offset) / bytes_each;
}

/// The width of the words that the ordered layouts read the table's keys as.
inline u32 word_bits_of(const Header& header) { return header.key_type.bytes == 16 ? 128 : 64; }

/// Throws `fault` if `is_bad(i)` for any i below `count`.
template <class Predicate>
void reject_if_any(Context& context, u64 count, const char* fault, const Predicate& is_bad) {
  if (find_first(context, count, is_bad) != kNone) fail_as_damaged(fault);
}

}  // namespace keylink::host
