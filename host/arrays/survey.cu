#include "arrays/survey.hpp"

#include <keylink/device/columns.hpp>

#include "arrays/order.hpp"
#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

constexpr u64 kFirstKeys = u64{1} << 22;
constexpr u64 kFirstKeysOnCpu = 256;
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
/// `Bytes` is the width of aligned columns, which spares their loads some branches, or else 0.
template <class Word, u32 Bytes>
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
    const Share share = Share::of(thread, threads, first_column.count);
    note_range(share, column);
    if (column == 0) note_order(share);
  }

  KEYLINK_FN void note_range(const Share& share, u32 column) const {
    const u128 origin = sizeof(Word) == 16 ? first_key.integer(0).bits : u128{};
    u64 least = kNone, greatest = 0;
    for (u64 i = share.first; i < share.end; i += share.step) {
      u128 offset = device::to_word<u128>(flipped(i, column));
      if (sizeof(Word) == 16) offset = (offset ^ flip) - origin + u128{kTopBit, 0};
      least = offset.high != 0 ? 0 : std::min(least, offset.low);
      greatest = offset.high != 0 ? kNone : std::max(greatest, offset.low);
    }
    atomic_min_of_warp(&findings->columns[column].least, least);
    atomic_min_of_warp(&findings->columns[column].inverted_greatest, ~greatest);
    if (share.first == 0 && column == 0) findings->first_key = origin;
  }

  KEYLINK_FN void note_order(const Share& share) const {
    const u64 end = std::min(share.end, first_column.count - 1);
    constexpr u32 kRises = 1, kFalls = 2, kRepeats = 4;
    u32 seen = 0;
    for (u64 i = share.first; i < end && (~seen & (kRises | kFalls)) != 0; i += share.step) {
      Word left = flipped(i, 0), right = flipped(i + 1, 0);
      for (u32 next = 1; next < columns && left == right; ++next) {
        left = flipped(i, next);
        right = flipped(i + 1, next);
      }
      seen |= kRises * (left < right) | kFalls * (right < left) | kRepeats * (left == right);
    }
    atomic_min_of_warp(&findings->none_rises, (seen & kRises) != 0 ? 0 : kNone);
    atomic_min_of_warp(&findings->none_falls, (seen & kFalls) != 0 ? 0 : kNone);
    atomic_min_of_warp(&findings->none_repeats, (seen & kRepeats) != 0 ? 0 : kNone);
  }

  KEYLINK_FN Word flipped(u64 i, u32 column) const {
    Items items = first_column;
    if (Bytes != 0) items.bytes = items.alignment = Bytes;
    items.data += u64{column} * items.bytes;
    return device::to_word<Word>(items.integer<Word>(i).bits ^ flip);
  }
};

void queue_survey(const Context& context, const Items& keys, const Items& first_key,
                  Findings* findings) {
  const keylink_dtype column = column_type(keys.type);
  const u32 columns = keys.bytes / column.bytes;
  // Enough threads to keep a GPU's memory busy, and few enough that their atomics cost little.
  const u64 threads = threads_for_shares(
      context, keys.count,
      std::min(keys.count / 2, std::clamp<u64>(keys.count / 8, 1 << 15, 1 << 18)));
  const Items first_column(keys.data, keys.count, keys.stride, column, keys.device);
  const auto queue = [&](auto share) {
    share = {first_column, first_key, columns, flip_for(column, false), threads, findings};
    for_each(context, threads * columns, share);
  };
  const u32 aligned_bytes = first_column.alignment == column.bytes ? column.bytes : 0;
  if (column.bytes == 16) return queue(SurveyShare<u128, 0>{});
  if (aligned_bytes == 8) return queue(SurveyShare<u64, 8>{});
  if (aligned_bytes == 4) return queue(SurveyShare<u64, 4>{});
  queue(SurveyShare<u64, 0>{});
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
  // The CPU has no wait to pay for, and a few keys often show that they are shuffled and wide.
  if (!keys.device.is_cuda()) read_up_to(std::min(keys.count, kFirstKeysOnCpu));
  if (!is_shuffled()) read_up_to(std::min(keys.count, kFirstKeys));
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
  const bool wide = column_type(keys_.type).bytes == 16;
  const LocalItems first_key(worker, wide ? keys_.slice(0, 1) : Items{});
  const auto buffer = worker.filled<Findings>(1, 0xff);
  const u64 window = window_for(context_, keys_.bytes);
  // Each window begins with the last key of the one before, to compare the two.
  for (u64 first = seen_; first < end; first += window) {
    context_.check_interrupt();
    const u64 from = first == 0 ? 0 : first - 1;
    const LocalItems local(worker, keys_.slice(from, std::min(first + window, end) - from));
    queue_survey(worker, local.items(), first_key.items(), buffer.get());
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
