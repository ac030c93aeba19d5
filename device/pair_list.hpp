// The pairs that kernels append for a multimap, which the host then builds:
//
//   | header | inserts (8) | unfit keys (8) | ... | keys | values |
//
// An insert takes its place from the count, which goes on past the capacity. So the host can tell
// how much room was needed.
#ifndef KEYLINK_DEVICE_PAIR_LIST_HPP
#define KEYLINK_DEVICE_PAIR_LIST_HPP

#include "key_traits.hpp"
#include "mutable.hpp"

namespace keylink {
namespace device {

struct PairList {
  Common common;  // `count` is the capacity

  struct Counts {
    u64 inserts;
    u64 unfit;
  };

  KEYLINK_FN u64 counts_address() const { return common.address + kHeaderBytes; }

  KEYLINK_FN Status insert(Integer key, const void* value, u32 value_bytes) const {
    if (common.has(kRowKeys)) trap();
    const u32 bytes = common.key_bytes;
    const u128 kept = bytes == 16 ? key.bits : u128{key.bits.low & ones(8 * bytes), 0};
    const Integer held = Integer::from_bytes(kept, bytes, common.has(kSignedKeys));
    if (held.bits != key.bits || held.negative != key.negative) {
      fetch_add(counts_address() + sizeof(u64), sizeof(u64), 1);
      return Status::unfit;
    }
    const u64 place = append_value(value, value_bytes);
    if (place >= common.count) return Status::full;
    // Each width is a constant of its own, so that the key stays in registers.
    KEYLINK_UNROLL
    for (u32 width = 1; width <= 16; width *= 2) {
      if (bytes == width) store(common.keys, place, &kept, width);
    }
    return Status::inserted;
  }

  KEYLINK_FN Status insert(const void* row, u32 bytes, const void* value, u32 value_bytes) const {
    if (!common.has(kRowKeys) || bytes != common.key_bytes) trap();
    const u64 place = append_value(value, value_bytes);
    if (place >= common.count) return Status::full;
    store(common.keys, place, row, bytes);
    return Status::inserted;
  }

 private:
  KEYLINK_FN u64 append_value(const void* value, u32 bytes) const {
    if (bytes != common.value_bytes) trap();
    const u64 place = fetch_add(counts_address(), sizeof(u64), 1);
    if (place < common.count) store(common.values, place, value, bytes);
    return place;
  }

  /// Writes an item in the widest words that divide it.
  KEYLINK_FN void store(u64 array, u64 place, const void* item, u32 bytes) const {
    const u64 to = common.address + array + place * bytes;
    if (bytes % 8 == 0) return store_as<u64>(to, item, bytes);
    bytes % 4 == 0 ? store_as<u32>(to, item, bytes) : store_as<u8>(to, item, bytes);
  }

  template <class Word>
  KEYLINK_FN static void store_as(u64 to, const void* item, u32 bytes) {
    for (u32 at = 0; at < bytes; at += sizeof(Word)) {
      Word word = 0;
      copy_bytes(&word, static_cast<const u8*>(item) + at, sizeof word);
      *reinterpret_cast<Word*>(to + at) = word;
    }
  }
};

/// An item with room after it. Without that, a debug build by GCC warns of wide reads in the
/// branches of `store` that a short item never takes.
template <class Item>
struct WithSlack {
  Item item;
  u64 slack = 0;
};

KEYLINK_FN PairList read_pair_list(const keylink_view& view) {
  if (read_view<Common>(view).layout != kPairList) trap();
  return read_view<PairList>(view);
}

}  // namespace device

template <class Key, class Value>
struct MultiMapBuilderView {
  static_assert(device::check_key_types<Key>());

  keylink_view raw;

  /// Gives `inserted`, `full` or `unfit`. After either of the last two, `finish` fails on the host.
  template <class Query = Key>
  KEYLINK_FN Status insert(const Query& key, const Value& value) const {
    static_assert(device::check_query_type<Key, Builtin, Query>());
    const device::PairList list = device::read_pair_list(raw);
    const device::WithSlack<Value> held{value};
    if constexpr (device::kIsInteger<Key>) {
      return list.insert(device::Integer::from(key), &held, sizeof value);
    } else {
      const device::WithSlack<Query> row{key};
      return list.insert(&row, sizeof key, &held, sizeof value);
    }
  }
};

}  // namespace keylink

#endif
