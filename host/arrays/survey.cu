#include "arrays/survey.hpp"

#include <keylink/device/columns.hpp>

#include "arrays/order.hpp"
#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

constexpr u64 kFirstKeys = u64{1} << 22;
constexpr u64 kTopBit = u64{1} << 63;

/// Starts as all ones.
struct Findings {
  u64 none_rises, none_falls, none_repeats;
  u128 first_key;
  struct {
    u64 least, inverted_greatest;
  } columns[device::kMostPackedRowBytes];
};

/// A warp takes one column of a share of the keys. Those of column 0 also compare neighbours.
struct SurveyShare {
  Items first_column;
  Items first_key;  // for 128-bit keys
  u32 columns;
  u128 flip;
  u64 threads;  // for each column, in whole warps
  Findings* findings;

  KEYLINK_FN void operator()(u64 index) const {
    const u32 column = u32(index / kWarp) % columns;
    const u64 thread = u64{u32(index / kWarp) / columns} * kWarp + index % kWarp;
    const u64 count = first_column.count;
    const u64 turns = divide_up(count, threads);
    const bool wide = first_column.bytes == 16;
    const u128 origin = wide ? first_key.integer(0).bits : u128{};
    u64 least = kNone, greatest = 0;
    bool rises = false, falls = false, repeats = false;
    for (u64 turn = 0; turn < turns; ++turn) {
      // A GPU's threads take turns, and a CPU's take a stretch each.
      const u64 i = KEYLINK_ON_GPU ? turn * threads + thread : thread * turns + turn;
      if (i >= count) break;
      const u128 key = flipped(i, column);
      const u128 offset = wide ? (key ^ flip) - origin + u128{kTopBit, 0} : key;
      least = offset.high != 0 ? 0 : std::min(least, offset.low);
      greatest = offset.high != 0 ? kNone : std::max(greatest, offset.low);
      if (column != 0 || i + 1 == count || (rises && falls)) continue;
      u128 left = key, right = flipped(i + 1, 0);
      for (u32 next = 1; next < columns && left == right; ++next) {
        left = flipped(i, next);
        right = flipped(i + 1, next);
      }
      rises |= left < right;
      falls |= right < left;
      repeats |= left == right;
    }
    atomic_min_of_warp(&findings->columns[column].least, least);
    atomic_min_of_warp(&findings->columns[column].inverted_greatest, ~greatest);
    atomic_min_of_warp(&findings->none_rises, rises ? 0 : kNone);
    atomic_min_of_warp(&findings->none_falls, falls ? 0 : kNone);
    atomic_min_of_warp(&findings->none_repeats, repeats ? 0 : kNone);
    if (index == 0) findings->first_key = origin;
  }

  KEYLINK_FN u128 flipped(u64 i, u32 column) const {
    if (first_column.bytes == 16) return first_column.integer(i).bits ^ flip;
    Items items = first_column;
    items.data += u64{column} * items.bytes;
    return {items.integer<u64>(i).bits.low ^ flip.low, 0};
  }
};

/// Enough threads to keep a GPU's memory busy, and few enough that their atomics cost little.
u64 threads_for(const Context& context, u64 count) {
  const u64 threads = context.on_gpu()
                          ? std::min(count / 2, std::clamp<u64>(count / 8, 1 << 15, 1 << 18))
                          : std::min(count / 8, kLeastParallel);
  return round_up(std::max<u64>(threads, 1), kWarp);
}

}  // namespace

u32 total_bits(const std::vector<Range>& ranges) {
  u32 bits = 0;
  for (const Range& range : ranges) bits += bit_width(range.extent());
  return bits;
}

keylink_dtype column_type(keylink_dtype key_type) {
  if (is_integer(key_type)) return native(key_type);
  const u64 bytes = item_bytes(key_type);
  if (bytes > device::kMostPackedRowBytes) return {};
  if (is_plain(key_type)) return bytes % 4 == 0 ? dtype_of<int>() : keylink_dtype{};
  const u8 kind = key_type.kind == KEYLINK_BOOL ? u8{KEYLINK_UINT} : key_type.kind;
  const keylink_dtype column{kind, 0, 0, key_type.bytes};
  return is_integer(column) && column.bytes <= 8 ? column : keylink_dtype{};
}

Survey::Survey(Context& context, const Items& keys)
    : context_(context), keys_(keys), ranges_(keys.bytes / column_type(keys.type).bytes) {
  read_up_to(std::min(keys.count, kFirstKeys));
}

void Survey::complete() { read_up_to(keys_.count); }

KeySpan Survey::span() const {
  const Range& range = ranges_.front();
  if (keys_.bytes == 16)
    return {first_key_ + u128{range.least, 0} - u128{kTopBit, 0}, range.extent()};
  const bool is_signed = keys_.type.kind == KEYLINK_INT;
  return {device::Integer::from_word(range.least ^ sign_flip(keys_.type), is_signed).bits,
          range.extent()};
}

void Survey::read_up_to(u64 end) {
  if (end == seen_) return;
  Context& worker = context_.on(keys_.device);
  const keylink_dtype column = column_type(keys_.type);
  const LocalItems first_key(worker, column.bytes == 16 ? keys_.slice(0, 1) : Items{});
  const auto buffer = worker.filled<Findings>(1, 0xff);
  const u64 window = window_for(context_, keys_.bytes);
  // Each window begins with the last key of the one before, to compare the two.
  for (u64 first = seen_; first < end; first += window) {
    context_.check_interrupt();
    const u64 from = first == 0 ? 0 : first - 1;
    const LocalItems local(worker, keys_.slice(from, std::min(first + window, end) - from));
    const Items& part = local.items();
    const u64 threads = threads_for(worker, part.count);
    for_each(worker, threads * ranges_.size(),
             SurveyShare{{part.data, part.count, part.stride, column, part.device},
                         first_key.items(),
                         u32(ranges_.size()),
                         flip_for(column, false),
                         threads,
                         buffer.get()});
  }
  const Findings found = worker.read(buffer.get());
  rises_ |= found.none_rises == 0;
  falls_ |= found.none_falls == 0;
  repeats_ |= found.none_repeats == 0;
  first_key_ = found.first_key;
  for (std::size_t c = 0; c < ranges_.size(); ++c)
    ranges_[c].include({found.columns[c].least, ~found.columns[c].inverted_greatest});
  seen_ = end;
}

}  // namespace keylink::host
