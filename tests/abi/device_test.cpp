// Device code: the descriptor, the signatures of the exports, and the hashes. tests/jit pins which
// module has which export, and tests/data the arrays that follow the descriptor.
#include <gtest/gtest.h>

#include <vector>

#include <keylink/exports.h>
#include <keylink/device/views.hpp>

#include "pins.hpp"

namespace keylink::device {
namespace {

PIN_SIZE(keylink_view, 128);
PIN_FIELD(keylink_view, 0, words, u64[16]);
PIN_VALUE(kHeaderBytes, 256);

template <class... Views>
constexpr bool kAreOnlyTheDescriptor = ((sizeof(Views) == 128 && alignof(Views) == 8 &&
                                         std::is_trivially_copyable_v<Views>)&&...);
static_assert(
    kAreOnlyTheDescriptor<IndexView<int>, FrozenMapView<int, int>, MultiMapView<int, int>,
                          HashSetView<int>, HashMapView<int, int>, DistinctCounterView<>>);

PIN_SIZE(u128, 16);
PIN_FIELD(u128, 0, low, u64);
PIN_FIELD(u128, 8, high, u64);

PIN_SIZE(Common, 48);
PIN_FIELD(Common, 0, address, u64);
PIN_FIELD(Common, 8, layout, u32);
PIN_FIELD(Common, 12, flags, u32);
PIN_FIELD(Common, 16, count, u64);
PIN_FIELD(Common, 24, key_bytes, u32);
PIN_FIELD(Common, 28, value_bytes, u32);
PIN_FIELD(Common, 32, keys, u64);
PIN_FIELD(Common, 40, values, u64);

PIN_SIZE(Hashed, 88);
PIN_FIELD(Hashed, 0, common, Common);
PIN_FIELD(Hashed, 48, seed, u64);
PIN_FIELD(Hashed, 56, spill, u64);
PIN_FIELD(Hashed, 64, spill_end, u64);
PIN_FIELD(Hashed, 72, spill_homes, u32);
PIN_FIELD(Hashed, 76, buckets, u32);
PIN_FIELD(Hashed, 80, slots, u32);
PIN_FIELD(Hashed, 84, payload_bits, u32);

PIN_SIZE(Packed, 120);
PIN_FIELD(Packed, 0, table, Hashed);
PIN_FIELD(Packed, 88, least, u128);
PIN_FIELD(Packed, 104, distances, u64);
PIN_FIELD(Packed, 112, key_bits, u32);
PIN_VALUE(kPacked, 24);
PIN_VALUE(kPacked128, 25);
PIN_VALUE(kDense, 26);
PIN_VALUE(kDense128, 27);
PIN_VALUE(kStoredDistances, 128);

PIN_SIZE(Column, 16);
PIN_FIELD(Column, 0, least, u64);
PIN_FIELD(Column, 8, bits, u32);
PIN_FIELD(Column, 12, shift, u32);
PIN_VALUE(kPackedRows, 32);
PIN_VALUE(kColumnsWordAt, 240);

PIN_SIZE(MultiMap, 112);
PIN_FIELD(MultiMap, 0, map, Hashed);
PIN_FIELD(MultiMap, 88, items, u64);
PIN_FIELD(MultiMap, 96, item_count, u64);
PIN_FIELD(MultiMap, 104, item_bytes, u32);
PIN_FIELD(MultiMap, 108, first_bits, u32);

PIN_SIZE(Radix, 120);
PIN_FIELD(Radix, 0, common, Common);
PIN_FIELD(Radix, 48, flip, u128);
PIN_FIELD(Radix, 64, least, u128);
PIN_FIELD(Radix, 80, guide, u64);
PIN_FIELD(Radix, 88, leaves, u64);
PIN_FIELD(Radix, 96, root_shift, u32);
PIN_FIELD(Radix, 100, roots, u32);
PIN_FIELD(Radix, 104, entries, u32);
PIN_FIELD(Radix, 108, leaf_count, u32);
PIN_FIELD(Radix, 112, gap_at, u32);
PIN_FIELD(Radix, 116, gap_bits, u32);
PIN_VALUE(kSparseTrie, 12);
PIN_VALUE(kSparseTrie128, 13);
PIN_VALUE(kRadixTree, 14);
PIN_VALUE(kRadixTree128, 15);
PIN_VALUE(kLongTrie, 17);
PIN_VALUE(kLongTrie128, 22);
PIN_VALUE(Op::add_complex, 6);

PIN_SIZE(Sorted, 120);
PIN_FIELD(Sorted, 0, common, Common);
PIN_FIELD(Sorted, 48, flip, u128);
PIN_FIELD(Sorted, 64, least, u128);
PIN_FIELD(Sorted, 80, buckets, u64);
PIN_FIELD(Sorted, 88, spill, u64);
PIN_FIELD(Sorted, 96, guide, u64);
PIN_FIELD(Sorted, 104, suffix_bits, u32);
PIN_FIELD(Sorted, 108, position_bits, u32);
PIN_FIELD(Sorted, 112, count_bits, u32);
PIN_FIELD(Sorted, 116, kept, u32);

PIN_SIZE(Trie, 128);
PIN_FIELD(Trie, 0, common, Common);
PIN_FIELD(Trie, 48, base, u128);
PIN_FIELD(Trie, 64, guide, u64);
PIN_FIELD(Trie, 72, wide, u64);
PIN_FIELD(Trie, 80, narrow, u64);
PIN_FIELD(Trie, 88, root, u32);
PIN_FIELD(Trie, 92, root_shift, u32);
PIN_FIELD(Trie, 96, root_mask, u32);
PIN_FIELD(Trie, 100, last_stride, u32);
PIN_FIELD(Trie, 104, child_bits, u32);
PIN_FIELD(Trie, 108, child_mask, u32);
PIN_FIELD(Trie, 112, last_path, u128);

PIN_SIZE(Mutable, 72);
PIN_FIELD(Mutable, 0, common, Common);
PIN_FIELD(Mutable, 48, mask, u128);
PIN_FIELD(Mutable, 64, lines, u32);
PIN_FIELD(Mutable, 68, value_kind, u32);

PIN_SIZE(Counter, 56);
PIN_FIELD(Counter, 0, common, Common);
PIN_FIELD(Counter, 48, precision, u32);

PIN_VALUE(kTrie, 1);
PIN_VALUE(kSorted, 2);
PIN_VALUE(kHashed32, 3);
PIN_VALUE(kHashed64, 4);
PIN_VALUE(kHashedRows, 5);
PIN_VALUE(kTrie128, 6);
PIN_VALUE(kSorted128, 7);
PIN_VALUE(kHashedByUser, 8);
PIN_VALUE(kMutable, 9);
PIN_VALUE(kMutableByUser, 10);
PIN_VALUE(kSketch, 11);
PIN_VALUE(kPairList, 28);

PIN_VALUE(kSignedKeys, 1);
PIN_VALUE(kRowKeys, 2);
PIN_VALUE(kMaskedRows, 4);
PIN_VALUE(kAssumePresent, 8);
PIN_VALUE(kInlineValues, 16);
PIN_VALUE(kShallowTrie, 32);
PIN_VALUE(kMultiValues, 64);

PIN_VALUE(Arithmetic::kNone, 0);
PIN_VALUE(Arithmetic::kUnsigned, 1);
PIN_VALUE(Arithmetic::kSigned, 2);
PIN_VALUE(Arithmetic::kFloat, 3);

// These are also the C API's numbers.
PIN_VALUE(Op::insert, 0);
PIN_VALUE(Op::assign, 1);
PIN_VALUE(Op::add, 2);
PIN_VALUE(Op::min, 3);
PIN_VALUE(Op::max, 4);
PIN_VALUE(Op::number, 5);
PIN_SIZE(Status, 1);
PIN_VALUE(Status::inserted, 0);
PIN_VALUE(Status::present, 1);
PIN_VALUE(Status::full, 2);
PIN_VALUE(Status::unfit, 3);

using View = const keylink_view*;

/// The exports with one suffix, given the type of their `key_at` and the parameters of a query.
#define PIN_EXPORTS(suffix, KeyAt, ...)                                                \
  PIN_FUNCTION(keylink_index_find_##suffix, i64(View, __VA_ARGS__));                   \
  PIN_FUNCTION(keylink_index_contains_##suffix, int(View, __VA_ARGS__));               \
  PIN_FUNCTION(keylink_index_key_at_##suffix, KeyAt);                                  \
  PIN_FUNCTION(keylink_map_get_##suffix, u64(View, __VA_ARGS__, u64));                 \
  PIN_FUNCTION(keylink_map_address_##suffix, u64(View, __VA_ARGS__));                  \
  PIN_FUNCTION(keylink_map_contains_##suffix, int(View, __VA_ARGS__));                 \
  PIN_FUNCTION(keylink_map_key_at_##suffix, KeyAt);                                    \
  PIN_FUNCTION(keylink_hash_update_##suffix, int(View, __VA_ARGS__, u64, int, void*)); \
  PIN_FUNCTION(keylink_hash_find_##suffix, int(View, __VA_ARGS__, int, void*));        \
  PIN_FUNCTION(keylink_hash_erase_##suffix, int(View, __VA_ARGS__));                   \
  PIN_FUNCTION(keylink_multimap_count_##suffix, i64(View, __VA_ARGS__));               \
  PIN_FUNCTION(keylink_multimap_range_##suffix, i64(View, __VA_ARGS__, void*));        \
  PIN_FUNCTION(keylink_counter_add_##suffix, void(View, __VA_ARGS__))

PIN_EXPORTS(u32, u32(View, i64), u32);
PIN_EXPORTS(i32, int(View, i64), int);
PIN_EXPORTS(u64, u64(View, i64), u64);
PIN_EXPORTS(i64, i64(View, i64), i64);
PIN_EXPORTS(u128, void(View, i64, void*), u64, u64);
PIN_EXPORTS(i128, void(View, i64, void*), u64, i64);
PIN_EXPORTS(row, void(View, i64, void*, u32), const void*, u32);

PIN_FUNCTION(keylink_slots_count, i64(View));
PIN_FUNCTION(keylink_slots_bytes, i64(View));
PIN_FUNCTION(keylink_slots_read, int(View, i64, void*));
PIN_FUNCTION(keylink_slots_place, void(View, void*, void*));
PIN_FUNCTION(keylink_slots_clear, void(View, i64, i64));

TEST(Hash, OfIntegers) {
  // SplitMix64's first output from seed 0.
  EXPECT_EQ(mix(0x9e3779b97f4a7c15), 0xe220a8397b1dcdafULL);
  EXPECT_EQ(hash64(42, 7), 0xbdbfb556329aee83ULL);
  EXPECT_EQ(hash32(1, 0), 0x688990c0688990c0ULL);
  EXPECT_EQ(hash32(0xffffffff, 0x9e3779b97f4a7c15), 0xc0a33b68c0a33b68ULL);
}

TEST(Hash, OfRows) {
  const auto hash = [](u32 bytes, const u32* mask = nullptr) {
    return Row{"twelve bytes and more", bytes, reinterpret_cast<u64>(mask)}.hash(1);
  };
  EXPECT_EQ(hash(1), 0xef08a61a384aadefULL);
  EXPECT_EQ(hash(8), 0xe342485adb144f0cULL);
  EXPECT_EQ(hash(12), 0x920eedd0107db615ULL);
  EXPECT_EQ(hash(21), 0x590084e766bb2a55ULL);
  const u32 mask[] = {0xff, 0xffffffff};
  EXPECT_EQ(hash(8, mask), 0x3aeef0f65403b619ULL);
}

TEST(Hash, OfACounter) {
  EXPECT_EQ(Counter::hash_integer(Integer::from(42)), 0x7dc930b302278a8ULL);
  EXPECT_EQ(Counter::hash_integer(Integer::from(-42)), 0x12496272f016fa4dULL);
  EXPECT_EQ(Counter::hash_integer(Integer::from((__int128_t{1} << 100) + 42)),
            0xde512adf0d3d2025ULL);
}

TEST(Hash, OfAMutableTable) {
  const auto buckets_for_42 = [](u32 key_bytes) {
    Probe probe(SlotForm::of(key_bytes, 0, false), 1009, 42);
    std::vector<u32> buckets{probe.bucket};
    while (buckets.size() < 4 && probe.advance()) buckets.push_back(probe.bucket);
    return buckets;
  };
  EXPECT_EQ(buckets_for_42(4), (std::vector<u32>{242, 243, 756, 757}));
  EXPECT_EQ(buckets_for_42(8), (std::vector<u32>{1500, 1501, 746, 747}));

  Mutable wide{};
  wide.common.key_bytes = 16;
  wide.mask = {~u64{0}, ~u64{0}};
  EXPECT_EQ(wide.entry(u128{42, 7}).word, 0x36b50b8239a7d02cULL);
}

}  // namespace
}  // namespace keylink::device
