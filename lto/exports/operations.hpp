// What the exported functions do: convert scalars to and from the lookups in device/.
#ifndef KEYLINK_LTO_OPERATIONS_HPP
#define KEYLINK_LTO_OPERATIONS_HPP

#include <keylink/device/counter.hpp>
#include <keylink/device/lower_bound.hpp>
#include <keylink/device/multimap.hpp>
#include <keylink/device/mutable.hpp>
#include <keylink/device/pair_list.hpp>
#include <keylink/device/shape.hpp>

// PTX is never inlined into its caller, and its linker assembles every function, used or not. So
// there the exports share one copy of the lookup, which links several times faster. The lookup of
// one shape is short, and must be inlined to see its constants.
#if defined(KEYLINK_AS_PTX) && !defined(KEYLINK_SHAPE)
#define KEYLINK_SHARED __host__ __device__ __noinline__
#else
#define KEYLINK_SHARED KEYLINK_FN
#endif

#ifndef KEYLINK_SHAPE
#define KEYLINK_SHAPE keylink::device::AnyShape
#endif

namespace keylink::exported {

/// The tables that this module serves.
using Shape = KEYLINK_SHAPE;

using device::i64;
using device::Integer;
using device::Match;
using device::u128;
using device::u32;
using device::u64;

KEYLINK_SHARED Match look_up(const keylink_view& view, Integer query) {
  return device::lookup<Shape::kConstant>(view, query);
}

KEYLINK_SHARED Integer any_key_at(const keylink_view& view, i64 position) {
  return device::key_at<u128, Shape::kConstant>(view, u64(position));
}

KEYLINK_SHARED i64 keys_before(const keylink_view& view, Integer query) {
  return i64(device::lower_bound<true>(view, query));
}

KEYLINK_SHARED Match look_up(const keylink_view& view, const void* row, u32 bytes) {
  return device::lookup_row<Shape::kConstant>(view, row, bytes);
}

template <class High>
KEYLINK_FN Integer join(u64 low, High high) {
  return Integer::from_word(u128{low, u64(high)}, device::kIsSigned<High>);
}

KEYLINK_FN i64 position(const keylink_view& view, Match match) {
  device::require_index(view);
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

KEYLINK_SHARED void row_at(const keylink_view& view, i64 position, void* row, u32 bytes) {
  device::row_at<Shape::kConstant>(view, u64(position), row, bytes);
}

KEYLINK_FN i64 range(const keylink_view& view, Match match, void* address) {
  const device::MultiMap table = device::read_multimap(view);
  const device::Run run = table.run(view, match);
  *static_cast<u64*>(address) = table.item_address(run.first);
  return i64(run.count);
}

template <class... Query>
KEYLINK_FN void count(const keylink_view& view, Query... query) {
  const device::Counter counter = device::read_counter(view);
  counter.add(counter.hash(query...));
}

template <class... Pair>
KEYLINK_FN int append(const keylink_view& view, Pair... pair) {
  return int(device::read_pair_list(view).insert(pair...));
}

template <class... Query>
KEYLINK_FN device::Entry entry(const keylink_view& view, Query... query) {
  return device::read_mutable(view).entry(query...);
}

KEYLINK_FN int update(const keylink_view& view, const device::Entry& key, u64 bits, int op,
                      void* value) {
  const device::Update done =
      device::read_mutable(view).update(key, device::SameBits{key.key}, bits, Op(op));
  *static_cast<u64*>(value) = done.value;
  return int(done.status);
}

KEYLINK_FN bool find(const keylink_view& view, const device::Entry& key, bool concurrent,
                     void* value) {
  const auto found = device::read_mutable(view).find(key, device::SameBits{key.key}, concurrent);
  *static_cast<u64*>(value) = found.value;
  return found.slot != 0;
}

KEYLINK_FN bool erase(const keylink_view& view, const device::Entry& key) {
  return device::read_mutable(view).erase(key, device::SameBits{key.key});
}

KEYLINK_FN i64 slot_count(const keylink_view& view) {
  return i64(device::read_mutable(view).slot_count());
}

KEYLINK_FN i64 slot_bytes(const keylink_view& view) {
  return i64(device::Mutable::bytes_for(device::read_mutable(view).lines));
}

KEYLINK_FN bool read_slot(const keylink_view& view, i64 slot, void* words) {
  const auto contents = device::read_mutable(view).contents(u64(slot));
  static_cast<u64*>(words)[0] = contents.entry.key.low;
  static_cast<u64*>(words)[1] = contents.entry.key.high;
  static_cast<u64*>(words)[2] = contents.value;
  return contents.used();
}

KEYLINK_FN void place(const keylink_view& view, void* memory, void* placed) {
  *static_cast<keylink_view*>(placed) = device::placed_at(view, memory);
}

KEYLINK_FN void clear(const keylink_view& view, i64 thread, i64 threads) {
  device::read_mutable(view).clear(u64(thread), u64(threads));
}

}  // namespace keylink::exported

#endif
