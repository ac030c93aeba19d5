// What the exported functions do: convert scalars to and from the lookups in device/.
#ifndef KEYLINK_LTO_OPERATIONS_HPP
#define KEYLINK_LTO_OPERATIONS_HPP

#include <keylink/device/lookup.hpp>

// PTX is never inlined into its caller, and its linker assembles every function, used or not. So
// there the exports share one copy of the lookup, which links several times faster.
#ifdef KEYLINK_AS_PTX
#define KEYLINK_SHARED __host__ __device__ __noinline__
#else
#define KEYLINK_SHARED KEYLINK_FN
#endif

namespace keylink::exported {

using device::Common;
using device::i64;
using device::Integer;
using device::Match;
using device::u128;
using device::u32;
using device::u64;

KEYLINK_SHARED Match look_up(const keylink_view& view, Integer query) {
  return device::lookup(view, query);
}

KEYLINK_SHARED Integer any_key_at(const keylink_view& view, i64 position) {
  return device::key_at<u128>(view, u64(position));
}

template <class T>
KEYLINK_FN Match match_integer(const keylink_view& view, T key) {
  return look_up(view, Integer::from(key));
}

template <class High>
KEYLINK_FN Match match_pair(const keylink_view& view, u64 low, High high) {
  return look_up(view, Integer::from_word(u128{low, u64(high)}, device::kIsSigned<High>));
}

/// Traps on a map, whose matches may carry values in place of positions.
KEYLINK_FN i64 position(const keylink_view& view, Match match) {
  if (device::read_view<Common>(view).value_bytes != 0) device::trap();
  return match.position();
}

KEYLINK_FN u64 value_or(const keylink_view& view, Match match, u64 fallback) {
  return match.found ? device::value_bits(view, match) : fallback;
}

KEYLINK_FN u64 address_or_zero(const keylink_view& view, Match match) {
  return match.found ? device::value_address(view, match) : 0;
}

template <class T>
KEYLINK_FN T integer_at(const keylink_view& view, i64 position) {
  const Integer key = any_key_at(view, position);
  const Integer held = Integer::from(T(key.bits.low));
  if (held.bits != key.bits || held.negative != key.negative) device::trap();
  return T(key.bits.low);
}

template <class High>
KEYLINK_FN void pair_at(const keylink_view& view, i64 position, void* out) {
  const Integer key = any_key_at(view, position);
  if (!key.fits<u128>(device::kIsSigned<High>)) device::trap();
  device::copy_bytes(out, &key.bits, sizeof key.bits);
}

KEYLINK_FN void row_at(const keylink_view& view, i64 position, void* row, u32 bytes) {
  device::read_stored_key(device::read_view<Common>(view), u64(position), row, bytes);
}

}  // namespace keylink::exported

#endif
