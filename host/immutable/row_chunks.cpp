#include "immutable/row_chunks.hpp"

#include "immutable/ordered.hpp"
#include "runtime/status.hpp"

namespace keylink::host {

/// Each column has an equal share of the 128 bits. Where that is less than its type has, it is
/// centred on the first chunk's least value.
std::vector<Range> RowChunks::room_around(const std::vector<Range>& ranges) const {
  const u32 type_bits = 8 * row_type_.bytes;
  const u64 extent = device::ones(std::min(type_bits, 128 / u32{row_type_.lanes}));
  const u64 lowest =
      row_type_.kind == KEYLINK_INT ? sign_flip(row_type_) - (u64{1} << (type_bits - 1)) : 0;
  const u64 highest_start = lowest + device::ones(type_bits) - extent;
  std::vector<Range> room;
  for (const Range& range : ranges) {
    const u64 below = std::min(extent / 2 + 1, range.least - lowest);
    const u64 start = std::min(range.least - below, highest_start);
    room.push_back({start, start + extent});
  }
  return room;
}

void RowChunks::add(Context& context, const Items& rows,
                    const std::function<void(const Items&)>& take) {
  Survey survey(context, rows);
  survey.complete();
  std::vector<Range> ranges = survey.ranges();
  const std::vector<Range> room = room_.empty() ? room_around(ranges) : room_;
  for (std::size_t c = 0; c < ranges.size(); ++c) ranges[c].include(ranges_[c]);
  if (total_bits(ranges) > 64) fail_on_wide_ranges(ranges);
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    if (room[c].least <= ranges[c].least && ranges[c].greatest <= room[c].greatest) continue;
    fail(KEYLINK_UNSUITABLE_LAYOUT, "column ", ByOrigin{std::to_string(c), std::to_string(c + 1)},
         " has a value more than 2^", bit_width(room[c].extent()) - 1,
         " from its least in the first chunk, which chunks of ", ranges.size(),
         " columns cannot have; build the index from one array");
  }
  const RowPacking loose(row_type_, room);
  take(PackedRows<u128>(rows, loose).on(context));
  ranges_ = ranges;
  room_ = room;
}

keylink_table RowChunks::build(Context& context, const OrderedKeys<u128>& keys,
                               bool descending) const {
  const RowPacking loose(row_type_, room_.empty() ? ranges_ : room_);
  const RowPacking tight(row_type_, ranges_);
  const RepackedRows rows(keys, descending, loose, tight);
  const u128 flip = flip_for(dtype_of<u64>(), descending);
  return build_ordered<u64>(context, rows, {context, rows, dtype_of<u64>(), flip, {{}, &tight}});
}

}  // namespace keylink::host
