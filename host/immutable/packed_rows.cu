#include "immutable/packed_rows.hpp"

#include <cstring>

#include "table/checks.hpp"

namespace keylink::host {
namespace {

template <class Word>
struct PackRow {
  Items rows;
  ColumnList columns;
  Items to;

  KEYLINK_FN void operator()(u64 i) const {
    Word key;
    device::pack_row(device::Row{rows.at(i), rows.bytes, 0}, columns, key);
    to.set_word(i, device::to_word<u128>(key));
  }
};

struct RepackRow {
  const u128* loose;
  ColumnList from, to;
  u64 flip;
  u64* tight;

  KEYLINK_FN void operator()(u64 i) const {
    const u128 word = loose[i] ^ u128 { flip, flip };
    u64 key = 0;
    for (u32 c = 0; c < from.count; ++c) {
      const u64 value = ((word >> from[c].shift).low & from[c].largest_distance()) + from[c].least;
      key |= (value - to[c].least) << to[c].shift;
    }
    tight[i] = key ^ flip;
  }
};

}  // namespace

RowPacking::RowPacking(keylink_dtype row_type, const std::vector<Range>& ranges)
    : row_type_(native(row_type)) {
  const keylink_dtype column = column_type(row_type);
  list_.column_bytes = column.bytes;
  list_.count = u32(ranges.size());
  for (u32 c = list_.count; c-- != 0;) {
    const Range range = ranges[c].empty() ? Range{0, 0} : ranges[c];
    device::Column& packed = list_.columns[c];
    packed.bits = bit_width(range.extent());
    packed.shift = packed.bits == 0 ? 0 : bits_;
    bits_ += packed.bits;
    // Subtracting a multiple of a power of two leaves the bits below it, whose patterns a trie
    // shares.
    const u64 round = range.least & ~packed.largest_distance();
    const u64 least = range.greatest - round <= packed.largest_distance() ? round : range.least;
    packed.least = least ^ sign_flip(column);
  }
}

void RowPacking::write(Context& context, char* to) const {
  context.upload(to, list_.columns, bytes());
}

void RowPacking::amend(Header& header, u64 offset) const {
  device::Common common = header.common();
  common.layout |= device::kPackedRows;
  // Older code would take this flag's word for it, and never look at the layout.
  common.flags = (common.flags & ~device::kShallowTrie) | device::kRowKeys;
  common.key_bytes = u32(item_bytes(row_type_));
  std::memcpy(&header.view, &common, sizeof common);
  header.key_type = row_type_;
  header.columns = offset + list_.column_bytes;
}

template <class Word>
void PackedRows<Word>::read(Context& context, u64 first, const Items& to) const {
  each_window(context, rows_.slice(first, to.count), [&](u64 done, const Items& part) {
    for_each(context, part.count, PackRow<Word>{part, packing_.columns(), to.slice(done, kNone)});
  });
}

template <class Word>
std::string PackedRows<Word>::text(const std::string& item) const {
  Word key;
  std::memcpy(&key, item.data(), sizeof key);
  char row[device::kMostPackedRowBytes] = {};
  device::unpack_row(key, packing_.columns(), row, rows_.bytes);
  return key_text(row, packing_.row_type());
}

template class PackedRows<u64>;
template class PackedRows<u128>;

void RepackedRows::read(Context& context, u64 first, u64 length, u64* to) const {
  const u64 window = std::min(window_for(context, sizeof(u128)), length);
  const auto loose = context.scratch<u128>(window);
  for (u64 done = 0; done < length; done += window) {
    const u64 count = std::min(window, length - done);
    keys_.read(context, first + done, count, loose.get());
    for_each(context, count,
             RepackRow{loose.get(), from_.columns(), to_.columns(), flip_, to + done});
  }
}

void fail_on_wide_ranges(const std::vector<Range>& ranges) {
  fail(KEYLINK_UNSUITABLE_LAYOUT, "the ranges of these rows' columns take ", total_bits(ranges),
       " bits or more together, but the trie and the sorted layout hold rows of at most 64");
}

void check_columns_header(const Header& header) {
  const device::Common table = header.common();
  const u32 column_bytes = column_type(header.key_type).bytes;
  require(is_row(header.key_type) && table.has(device::kRowKeys) && column_bytes != 0 &&
              table.key_bytes == item_bytes(header.key_type) && header.key_type.big_endian == 0 &&
              header.kind != KEYLINK_MULTI_MAP && table.keys == 0 &&
              integer_header(header).common().has_keys(),
          "its keys cannot be packed rows");
  require(holds_array(header, header.columns - column_bytes, table.key_bytes / column_bytes,
                      sizeof(device::Column)),
          "its columns lie outside it");
}

void check_columns(Context& context, const keylink_table& table) {
  const u32 column_bytes = column_type(table.header.key_type).bytes;
  const auto* list =
      reinterpret_cast<const device::Column*>(table.block + table.header.columns - column_bytes);
  for (const device::Column& column :
       context.read(list, table.header.common().key_bytes / column_bytes)) {
    require(column.shift < 64 && column.bits <= 64 - column.shift, "a column is beyond 64 bits");
  }
}

}  // namespace keylink::host
