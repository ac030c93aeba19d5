// Rows that arrive in chunks. The ranges of their columns are known only at the end, so until then
// they are packed loosely, into 128 bits.
#pragma once

#include <functional>

#include "immutable/packed_rows.hpp"

namespace keylink::host {

class RowChunks {
 public:
  explicit RowChunks(keylink_dtype row_type) : row_type_(row_type), ranges_(row_type.lanes) {}

  /// Passes the rows to `take` as 128-bit integers. If either throws, nothing has changed.
  void add(Context& context, const Items& rows, const std::function<void(const Items&)>& take);

  /// Builds the index of all that `take` was given.
  keylink_table build(Context& context, const OrderedKeys<u128>& keys, bool descending) const;

 private:
  std::vector<Range> room_around(const std::vector<Range>& ranges) const;

  keylink_dtype row_type_;
  std::vector<Range> ranges_;  // of the rows so far
  std::vector<Range> room_;    // of the loose packing, which the first chunk settles
};

}  // namespace keylink::host
