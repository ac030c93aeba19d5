// Sort, select and scan for both devices, on unsigned words. Each is compiled once, here.
#pragma once

#include <algorithm>

#include "runtime/context.hpp"

namespace keylink::host {

/// No call to `select` or `running_ends` takes more items.
constexpr u64 kMaxPrimitiveItems = u64{1} << 30;

/// Keys with `value_words` 32-bit words each, and as much room again. A sort may swap the two
/// halves.
template <class Key>
struct Pairs {
  Key* keys;
  u32* values;
  Key* spare_keys;
  u32* spare_values;
  u32 value_words;  // 1 to 3 for 32-bit keys, 1 or 2 for 64-bit keys
};

template <class Key>
class PairBuffers {
 public:
  PairBuffers(const Context& context, u64 count, u32 value_words) {
    // One allocation, since small builds spend much of their time on those.
    const u64 room = round_up(count, 64);
    memory_ = context.scratch<char>(2 * room * (sizeof(Key) + 4 * u64{value_words}));
    auto* keys = reinterpret_cast<Key*>(memory_.get());
    auto* values = reinterpret_cast<u32*>(keys + 2 * room);
    pairs_ = {keys, values, keys + room, values + room * value_words, value_words};
  }

  Pairs<Key>& pairs() { return pairs_; }
  const Pairs<Key>& pairs() const { return pairs_; }
  Buffer<char> release() && { return std::move(memory_); }

 private:
  Buffer<char> memory_;
  Pairs<Key> pairs_{};
};

/// Entries that are appended to an array, each at its home or else right after the one before it.
struct alignas(8) Appended {
  u32 count;
  u32 end;  // after the last of them, if they begin at 0

  KEYLINK_FN Appended then(Appended next) const {
    return {count + next.count, end + next.count < next.end ? next.end : end + next.count};
  }
};

/// The keys' bits that a sort reads.
struct SortBits {
  u32 low, end;
};

namespace cpu {
void sort(Context& context, Pairs<u32>& pairs, u64 count, SortBits bits);
void sort(Context& context, Pairs<u64>& pairs, u64 count, SortBits bits);
void select(Context& context, const u8* flags, u64 count, u32* indices, u32* selected);
void running_ends(Context& context, Appended* runs, u64 count);
void running_sum(Context& context, u64* values, u64 count);
}  // namespace cpu

namespace gpu {
void sort(Context& context, Pairs<u32>& pairs, u64 count, SortBits bits);
void sort(Context& context, Pairs<u64>& pairs, u64 count, SortBits bits);
void select(Context& context, const u8* flags, u64 count, u32* indices, u32* selected);
void running_ends(Context& context, Appended* runs, u64 count);
void running_sum(Context& context, u64* values, u64 count);
}  // namespace gpu

/// A stable sort by the keys' bits from `low_bit` up. It skips `shared_bits` at the top, which must
/// be equal in all the keys.
template <class Key>
void sort(Context& context, Pairs<Key>& pairs, u64 count, u32 low_bit = 0, u32 shared_bits = 0) {
  const SortBits bits{low_bit, kWordBits<Key> - shared_bits};
  if (count < 2 || bits.low >= bits.end) return;
  context.on_gpu() ? gpu::sort(context, pairs, count, bits)
                   : cpu::sort(context, pairs, count, bits);
}

/// Queues the listing of the indices of the flags that are not 0, in order, and of their number.
inline void select(Context& context, const u8* flags, u64 count, u32* indices, u32* selected) {
  (context.on_gpu() ? gpu::select : cpu::select)(context, flags, count, indices, selected);
}

/// Replaces each run by all those so far, joined.
inline void running_ends(Context& context, Appended* runs, u64 count) {
  if (count > 1) (context.on_gpu() ? gpu::running_ends : cpu::running_ends)(context, runs, count);
}

/// Queues the replacing of each value by the sum so far. It takes any number of them.
inline void queue_running_sum(Context& context, u64* values, u64 count) {
  // Each stretch begins with the last sum of the one before.
  for (u64 first = 0; first + 1 < count; first += kMaxPrimitiveItems - 1) {
    (context.on_gpu() ? gpu::running_sum : cpu::running_sum)(
        context, values + first, std::min(count - first, kMaxPrimitiveItems));
  }
}

/// The same, and waits for the total.
inline u64 running_sum(Context& context, u64* values, u64 count) {
  queue_running_sum(context, values, count);
  return count == 0 ? 0 : context.read(values + count - 1);
}

}  // namespace keylink::host
