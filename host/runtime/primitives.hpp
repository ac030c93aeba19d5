// Sort, select and scan for both devices, on unsigned words. Each is compiled once, here.
#pragma once

#include <algorithm>

#include "runtime/context.hpp"

namespace keylink::host {

/// No call to `select` or `running_max` takes more items.
constexpr u64 kMaxPrimitiveItems = u64{1} << 30;

/// Keys with `value_words` 32-bit words each, and as much room again. A sort may swap the two
/// halves.
template <class Key>
struct Pairs {
  Key* keys;
  u32* values;
  Key* spare_keys;
  u32* spare_values;
  u32 value_words;  // 1 to 3 for 32-bit keys, 2 for 64-bit keys
};

template <class Key>
class PairBuffers {
 public:
  PairBuffers(const Context& context, u64 count, u32 value_words)
      : keys_{context.scratch<Key>(count), context.scratch<Key>(count)},
        values_{context.scratch<u32>(count * value_words),
                context.scratch<u32>(count * value_words)},
        pairs_{keys_[0].get(), values_[0].get(), keys_[1].get(), values_[1].get(), value_words} {}

  Pairs<Key>& pairs() { return pairs_; }
  const Pairs<Key>& pairs() const { return pairs_; }

 private:
  Buffer<Key> keys_[2];
  Buffer<u32> values_[2];
  Pairs<Key> pairs_;
};

namespace cpu {
void sort(Context& context, Pairs<u32>& pairs, u64 count, u32 low_bit);
void sort(Context& context, Pairs<u64>& pairs, u64 count, u32 low_bit);
u64 select(Context& context, const u8* flags, u64 count, u32* indices);
void running_max(Context& context, int* values, u64 count);
void running_sum(Context& context, u64* values, u64 count);
}  // namespace cpu

namespace gpu {
void sort(Context& context, Pairs<u32>& pairs, u64 count, u32 low_bit);
void sort(Context& context, Pairs<u64>& pairs, u64 count, u32 low_bit);
u64 select(Context& context, const u8* flags, u64 count, u32* indices);
void running_max(Context& context, int* values, u64 count);
void running_sum(Context& context, u64* values, u64 count);
}  // namespace gpu

/// A stable sort by the keys' bits from `low_bit` up.
template <class Key>
void sort(Context& context, Pairs<Key>& pairs, u64 count, u32 low_bit = 0) {
  if (count < 2) return;
  context.on_gpu() ? gpu::sort(context, pairs, count, low_bit)
                   : cpu::sort(context, pairs, count, low_bit);
}

/// Lists the indices of the flags that are not 0, in order, and waits for their number.
inline u64 select(Context& context, const u8* flags, u64 count, u32* indices) {
  if (count == 0) return 0;
  return (context.on_gpu() ? gpu::select : cpu::select)(context, flags, count, indices);
}

/// Replaces each value by the largest so far.
inline void running_max(Context& context, int* values, u64 count) {
  if (count > 1) (context.on_gpu() ? gpu::running_max : cpu::running_max)(context, values, count);
}

/// Replaces each value by the sum so far, and waits for the total. It takes any number of them.
inline u64 running_sum(Context& context, u64* values, u64 count) {
  // Each stretch begins with the last sum of the one before.
  for (u64 first = 0; first + 1 < count; first += kMaxPrimitiveItems - 1) {
    (context.on_gpu() ? gpu::running_sum : cpu::running_sum)(
        context, values + first, std::min(count - first, kMaxPrimitiveItems));
  }
  return count == 0 ? 0 : context.read(values + count - 1);
}

}  // namespace keylink::host
