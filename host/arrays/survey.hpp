// What the choice of a layout needs to know of the keys: their order, and their columns' ranges.
#pragma once

#include <optional>
#include <vector>

#include "arrays/items.hpp"

namespace keylink::host {

/// The least and the greatest of a column, as words whose order is that of its values.
struct Range {
  u64 least = kNone;
  u64 greatest = 0;

  bool empty() const { return greatest < least; }
  u64 extent() const { return empty() ? 0 : greatest - least; }
  void include(const Range& other) {
    *this = {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
};

/// The bits that the columns take together.
u32 total_bits(const std::vector<Range>& ranges);

/// The integer type of a key's columns, or one of no bytes for rows that are never packed. An
/// integer is one column, and plain bytes are read as `int32`.
keylink_dtype column_type(keylink_dtype key_type);

/// XOR with this turns a word of a `Range` into the column's value, extended to 64 bits.
constexpr u64 sign_flip(keylink_dtype column) {
  return column.kind == KEYLINK_INT ? u64{1} << 63 : 0;
}

/// Where integer keys lie.
struct KeySpan {
  u128 least;  // extended by its sign
  u64 extent;  // the greatest less the least, or all ones if that is more

  u32 bits() const { return std::max(bit_width(extent), 1U); }
};

/// Rows are ordered by their first column, then by their second, and so on.
class Survey {
 public:
  /// Waits for the facts of the first keys, a few million at most, which often settle the choice.
  /// The keys have a `column_type`.
  Survey(Context& context, const Items& keys);

  /// Waits for the facts of the other keys.
  void complete();
  bool is_complete() const { return seen_ == keys_.count; }

  bool falls() const { return falls_; }
  bool is_shuffled() const { return rises_ && falls_; }
  /// Whether all the keys are known to ascend, or to descend.
  bool is_ordered() const { return is_complete() && !is_shuffled() && !repeats_; }

  const std::vector<Range>& ranges() const { return ranges_; }
  /// For integer keys.
  KeySpan span() const;
  /// The span, if its ends are those of the keys. Rows have none, and 128-bit keys may lie too far
  /// apart for one.
  std::optional<KeySpan> exact_span() const {
    if (!is_complete() || !is_integer(keys_.type) || keys_.bytes > 8) return std::nullopt;
    return span();
  }

 private:
  void read_up_to(u64 end);

  Context& context_;
  const Items keys_;
  u64 seen_ = 0;
  bool rises_ = false, falls_ = false, repeats_ = false;
  std::vector<Range> ranges_;
  u128 first_key_{};  // the range of 128-bit keys is that of their differences from this one
};

}  // namespace keylink::host
