#include "layouts/hashed/dense.hpp"

#include "arrays/stored.hpp"
#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

/// Of two positions with one key, the later is a repeat. The least such is the same in any order.
struct WritePosition {
  Items distances;
  u32 first;
  u32* positions;
  u64* repeat;

  KEYLINK_FN void operator()(u64 i) const {
    const u32 position = first + u32(i);
    const u32 other = atomic_fetch_min(positions + distances.bits(i), position);
    if (other != device::kNoPosition) atomic_min(repeat, std::max(other, position));
  }
};

}  // namespace

u64 dense_bytes(const Distances& keys, const Items& values) {
  // A hashed table holds a short value in its slot, where this layout would need a second read.
  const bool inline_values = values.bytes != 0 && values.bytes <= 8;
  const bool fits = std::max(keys.span().extent, keys.keys().count) < device::kNoPosition;
  return fits && !inline_values ? 4 * (keys.span().extent + 1) : kNone;
}

keylink_table build_dense(Context& context, const Distances& keys, const Attachments& attached) {
  const Items& given = keys.keys();
  const u64 length = keys.span().extent + 1;
  BlockWriter block(
      context, {given.count, given.type, attached.values.type, keys.flags(), attached.appendix},
      layout_for(given.type, KEYLINK_ENCODING_DENSE), 4 * length);
  device::Packed table = keys.reserve(block);
  block.reserve_values();
  block.allocate();
  table.table.common = block.common();
  table.table.buckets = u32(length);
  const Header header = block.sealed(table);
  context.upload(block.at<void>(0), &header, sizeof header);
  store_values(context, block.common(), attached.values);

  u32* positions = block.at<u32>(device::kHeaderBytes);
  context.fill(positions, 0xff, 4 * length);
  const auto repeat = context.filled<u64>(1, 0xff);
  const Items distances = keys.store(context, table);
  each_window(context, distances, [&](u64 first, const Items& part) {
    context.report(first, given.count);
    for_each(context, part.count, WritePosition{part, u32(first), positions, repeat.get()});
  });
  const u64 second = context.read(repeat.get());
  if (second == kNone) return block.release(header);
  const std::string distance = fetch_item(context, distances, second);
  const u64 at = Items(distance.data(), 1, distances.type, Device::cpu()).bits(0);
  fail_on_duplicate(keys.text(distance), context.read(positions + at), second);
}

}  // namespace keylink::host
