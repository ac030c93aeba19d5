// The distinct counter: HyperLogLog over a 64-bit hash. The hash's top `precision` bits pick a
// one-byte register, which keeps the most leading zeros, plus one, seen in the other bits.
#ifndef KEYLINK_DEVICE_COUNTER_HPP
#define KEYLINK_DEVICE_COUNTER_HPP

#include "atomics.hpp"
#include "key_traits.hpp"
#include "rows.hpp"

namespace keylink {
namespace device {

struct Counter {
  Common common;  // `keys` is the offset of a row mask, under `kMaskedRows`
  u32 precision;
  u32 unused;

  static constexpr u64 kOdd = 0x9e3779b97f4a7c15ULL;

  KEYLINK_FN u64 registers() const { return common.address + kHeaderBytes; }

  /// Equal values hash alike whatever their types.
  KEYLINK_FN static u64 hash_integer(Integer key) {
    const u64 sign = key.negative ? ~u64{0} : 0;
    const u64 beyond = key.bits.high ^ sign;
    const u64 high = (sign & mix(kOdd)) ^ (beyond == 0 ? 0 : mix(beyond));
    return mix((key.bits.low * kOdd + kOdd) ^ high);
  }
  KEYLINK_FN u64 hash(Integer key) const {
    if (common.has(kRowKeys)) trap();
    return hash_integer(key);
  }
  KEYLINK_FN u64 hash(const void* row, u32 bytes) const {
    if (!common.has(kRowKeys) || bytes != common.key_bytes) trap();
    return Row{row, bytes, common.has(kMaskedRows) ? common.address + common.keys : 0}.hash(kOdd);
  }

  KEYLINK_FN u32 register_of(u64 hash) const { return u32(hash >> 32) >> (32 - precision); }
  KEYLINK_FN u32 rank_of(u64 hash) const {
    return leading_zeros((hash << 1 | 1) << (precision - 1)) + 1;
  }
  KEYLINK_FN void add(u64 hash) const { raise(register_of(hash), rank_of(hash)); }

  /// Registers only rise, so a stale read costs no more than an atomic that changes nothing.
  KEYLINK_FN void raise(u32 index, u32 rank) const {
    const u64 address = registers() + (index & ~3U);
    const u32 shift = index % 4 * 8;
    KEYLINK_NO_UNROLL
    for (u32 held = load_half(address); (held >> shift & 255) < rank;) {
      const u32 wanted = (held & ~(255U << shift)) | rank << shift;
      const auto found = u32(compare_and_swap(address, 4, held, wanted));
      held = found == held ? wanted : found;
    }
  }
};

KEYLINK_FN Counter read_counter(const keylink_view& view) {
  if (read_view<Common>(view).layout != kSketch) trap();
  return read_view<Counter>(view);
}

}  // namespace device

/// A counter of integers takes those of any type.
template <class Key = device::i64>
struct DistinctCounterView {
  static_assert(device::check_key_types<Key>());

  keylink_view raw;

  template <class Query = Key>
  KEYLINK_FN void add(const Query& key) const {
    static_assert(device::check_query_type<Key, Builtin, Query>());
    const device::Counter counter = device::read_counter(raw);
    if constexpr (device::kIsInteger<Key>) {
      counter.add(counter.hash(device::Integer::from(key)));
    } else {
      counter.add(counter.hash(&key, sizeof key));
    }
  }
};

}  // namespace keylink

#endif
