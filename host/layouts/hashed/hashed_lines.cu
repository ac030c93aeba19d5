#include "layouts/hashed/hashed_lines.hpp"

#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

/// A line's records are bits of a 32-bit set. A line with more spills whole.
constexpr u32 kMostRecords = 32;

KEYLINK_FN u32 first_bits(u32 count) { return u32((u64{1} << count) - 1); }

/// Removes up to `count` of the lowest members from `set`, and returns them.
KEYLINK_FN u32 take(u32& set, u32 count) {
  const u32 before = set;
  for (; count != 0 && set != 0; --count) set &= set - 1;
  return before ^ set;
}

KEYLINK_FN u32 lowest(u32 set) { return device::count_ones(~set & (set - 1)); }

template <u32 Slots>
struct WriteLine {
  LineInput in;

  KEYLINK_FN void operator()(u64 line) const {
    const u32 first = in.starts[2 * line];
    const u32 even_count = in.starts[2 * line + 1] - first;
    const u32 count = in.starts[2 * line + 2] - first;
    if (count > kMostRecords) {
      for (u32 i = 0; i < count; ++i) in.spills[first + i] = 1;
      write_bucket(2 * line, first, 0, device::kInSpill);
      write_bucket(2 * line + 1, first, 0, device::kInSpill);
      return;
    }
    const u32 clashing = in.fingerprint_mask != 0 ? clashes(first, count) : 0;
    const u32 even = first_bits(even_count);
    const u32 odd = first_bits(count) & ~even;
    u32 even_left = even & ~clashing;
    u32 odd_left = odd & ~clashing;
    const u32 even_home = take(even_left, Slots);
    const u32 odd_home = take(odd_left, Slots);
    const u32 even_away = take(even_left, Slots - device::count_ones(odd_home));
    const u32 odd_away = take(odd_left, Slots - device::count_ones(even_home));
    const u32 spilled = even_left | odd_left | clashing;
    write_bucket(2 * line, first, even_home | odd_away, control(even_away, spilled & even));
    write_bucket(2 * line + 1, first, odd_home | even_away, control(odd_away, spilled & odd));
    for (u32 set = spilled; set != 0; set &= set - 1) in.spills[first + lowest(set)] = 1;
  }

  KEYLINK_FN static u32 control(u32 away, u32 spilled) {
    return (away != 0 ? u32{device::kInNeighbour} : 0) | (spilled != 0 ? u32{device::kInSpill} : 0);
  }

  /// The records that share their fingerprint with another.
  KEYLINK_FN u32 clashes(u32 first, u32 count) const {
    u32 set = 0;
    for (u32 a = 1; a < count; ++a) {
      const u64 hash = in.records.hash(first + a);
      for (u32 b = 0; b < a; ++b) {
        if (((hash ^ in.records.hash(first + b)) & in.fingerprint_mask) == 0)
          set |= 1U << a | 1U << b;
      }
    }
    return set;
  }

  KEYLINK_FN void write_bucket(u64 bucket, u32 first, u32 set, u32 control) const {
    using Format = device::SlotFormat<Slots>;
    u64 words[4] = {0, 0, 0, u64{set == 0 ? control | device::kEmpty : control} << 60};
    if (set != 0) {
      const u32 filler = lowest(set);
      KEYLINK_UNROLL
      for (u32 slot = 0; slot < Slots; ++slot, set &= set - 1) {
        const u32 record = first + (set != 0 ? lowest(set) : filler);
        const u64 hash = in.records.hash(record);
        const u64 low = Format::low_of(hash, in.payload_bits) | in.records.payload(record);
        const u64 tag = Format::tag_of(hash, in.payload_bits);
        words[slot * Format::kLowBits / 64] |= low << slot * Format::kLowBits % 64;
        words[Format::tag_at(slot) / 64] |= tag << Format::tag_at(slot) % 64;
      }
    }
    store_sector(in.lines + 4 * bucket, words);
  }
};

}  // namespace

void write_lines(const Context& context, u32 slots, u64 count, const LineInput& input) {
  if (slots == 7) return for_each(context, count, WriteLine<7>{input});
  if (slots == 6) return for_each(context, count, WriteLine<6>{input});
  if (slots == 3) return for_each(context, count, WriteLine<3>{input});
  for_each(context, count, WriteLine<2>{input});
}

}  // namespace keylink::host
