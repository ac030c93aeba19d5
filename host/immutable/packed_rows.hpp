// The host's side of device/columns.hpp: rows as the integers that a layout is built from.
#pragma once

#include <keylink/device/columns.hpp>

#include "arrays/order.hpp"
#include "arrays/survey.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Columns that travel in a kernel's parameters.
struct ColumnList {
  u32 column_bytes;
  u32 count;
  device::Column columns[device::kMostPackedRowBytes];

  KEYLINK_FN device::Column operator[](u32 index) const { return columns[index]; }
};

/// How rows of one type are packed, and the list of their columns in a block.
class RowPacking final : public Appendix {
 public:
  /// Each column takes the fewest bits that hold its range. They have at most 128 together.
  RowPacking(keylink_dtype row_type, const std::vector<Range>& ranges);

  keylink_dtype row_type() const { return row_type_; }
  const ColumnList& columns() const { return list_; }
  u32 bits() const { return bits_; }

  u64 bytes() const override { return list_.count * sizeof(device::Column); }
  void write(Context& context, char* to) const override;
  void amend(Header& header, u64 offset) const override;

 private:
  keylink_dtype row_type_;
  ColumnList list_{};
  u32 bits_ = 0;
};

/// Rows that lie within a packing's ranges, as unsigned integers of `Word`'s width.
template <class Word>
class PackedRows final : public ItemSource {
 public:
  PackedRows(const Items& rows, const RowPacking& packing) : rows_(rows), packing_(packing) {}

  Items on(const Context& context) const {
    return items(rows_.count, {KEYLINK_UINT, 0, 0, sizeof(Word)}, context.device());
  }
  void read(Context& context, u64 first, const Items& to) const override;
  std::string text(const std::string& item) const override;

 private:
  Items rows_;
  const RowPacking& packing_;
};

/// Ordered rows of one packing, in a tighter one.
class RepackedRows final : public OrderedKeys<u64> {
 public:
  RepackedRows(const OrderedKeys<u128>& keys, bool descending, const RowPacking& from,
               const RowPacking& to)
      : keys_(keys), flip_(descending ? kNone : 0), from_(from), to_(to) {}

  u64 count() const override { return keys_.count(); }
  void read(Context& context, u64 first, u64 length, u64* to) const override;

 private:
  const OrderedKeys<u128>& keys_;
  u64 flip_;
  const RowPacking& from_;
  const RowPacking& to_;
};

[[noreturn]] void fail_on_wide_ranges(const std::vector<Range>& ranges);

/// Throws unless a loaded table's list of columns is within its block, and within their limits.
void check_columns_header(const Header& header);
void check_columns(Context& context, const keylink_table& table);

}  // namespace keylink::host
