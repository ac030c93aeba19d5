// Grouping is a counting sort. The keys are cut into stretches, each with a cursor for each part. A
// first sweep counts, a prefix sum turns the counts into places, and a second sweep moves the keys.
#include "partition/partition.hpp"

#include <keylink/device/partition.hpp>

#include "arrays/stored.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// Short enough that a million keys fill a GPU.
constexpr u64 kLeastStretch = 512;
/// Keeps the cursors to half a byte a key.
constexpr u64 kStretchPerPart = 16;

u32 checked_parts(i64 parts) {
  if (parts < 1 || parts > KEYLINK_MAX_PARTS)
    fail(KEYLINK_INVALID_ARGUMENT, "there are ", parts, " parts; the range is 1 to ",
         KEYLINK_MAX_PARTS);
  return u32(parts);
}

struct Owners {
  Items keys;
  u64 mask;
  u32 parts;

  KEYLINK_FN u32 operator()(u64 i) const {
    if (is_row(keys.type)) return device::owner_of({keys.at(i), keys.bytes, mask}, parts);
    return keys.bytes == 16 ? device::owner_of(keys.integer(i), parts)
                            : device::owner_of(keys.integer<u64>(i), parts);
  }
};

struct WriteOwner {
  Owners owner_of;
  Items out;
  KEYLINK_FN void operator()(u64 i) const { out.set_bits(i, owner_of(i)); }
};

/// One stretch's cursors. All the threads of a GPU's warp make each call.
class Cursors {
 public:
  /// With few parts, each thread holds one cursor in a register, which spares the warp its atomics.
  KEYLINK_FN Cursors(u64* first, u64 stride, u32 parts, u32 lane)
      : first_(first), stride_(stride), parts_(parts), lane_(lane) {
    if (holds_one()) held_ = first_[lane_ * stride_];
  }

  /// The next places of the threads' parts, in the order of the threads.
  KEYLINK_FN u64 take(u32 part, bool has_key) {
#if KEYLINK_ON_GPU
    const unsigned earlier = (1U << lane_) - 1;
    if (parts_ > kWarp) {
      const unsigned peers = __match_any_sync(~0U, has_key ? part : parts_);
      const bool leads = has_key && (peers & earlier) == 0;
      const u64 place = leads ? atomic_add(first_ + part * stride_, __popc(peers)) : 0;
      return __shfl_sync(~0U, place, __ffs(peers) - 1) + __popc(peers & earlier);
    }
    unsigned takers = __ballot_sync(~0U, has_key);  // of the cursor that this thread holds
    KEYLINK_UNROLL
    for (u32 bit = 1; bit < kWarp; bit *= 2)
      takers &= __ballot_sync(~0U, (part & bit) != 0) ^ ((lane_ & bit) != 0 ? 0 : ~0U);
    const u64 place =
        __shfl_sync(~0U, held_, part) + __popc(__shfl_sync(~0U, takers, part) & earlier);
    held_ += __popc(takers);
    return place;
#else
    return has_key ? first_[part * stride_]++ : 0;
#endif
  }

  KEYLINK_FN void write_back() const {
    if (holds_one()) first_[lane_ * stride_] = held_;
  }

 private:
  KEYLINK_FN bool holds_one() const { return KEYLINK_ON_GPU && parts_ <= kWarp && lane_ < parts_; }

  u64* first_;
  u64 stride_;
  u32 parts_, lane_;
  u64 held_ = 0;
};

/// Keys of any type, and their outputs. A key stands for itself by its position.
struct AnyKeys {
  Owners owner_of;
  Items grouped, places;

  KEYLINK_FN static u64 load(u64 i) { return i; }
  KEYLINK_FN void store(u64 i, u64 /*key*/, u64 place) const {
    const Items& keys = owner_of.keys;
    grouped.set_bytes(place, 0, keys.at(i), keys.bytes, keys.alignment);
    if (places.bytes != 0) places.set_bits(i, place);
  }
};

/// Packed 64-bit integers. The sweeps are bound by instructions, and these need the fewest.
template <class Key>
struct WordKeys {
  const Key* keys;
  Key* grouped;
  Items places;
  u32 parts;

  KEYLINK_FN Key load(u64 i) const { return keys[i]; }
  KEYLINK_FN u32 owner_of(Key key) const { return keylink::owner_of(key, parts); }
  KEYLINK_FN void store(u64 i, Key key, u64 place) const {
    grouped[place] = key;
    if (places.bytes != 0) places.set_bits(i, place);
  }
};

struct Stretches {
  u64 keys, length, count;
  u32 parts;
};

/// A GPU's warp takes a stretch, 32 keys at a time. On the CPU, the warp's first thread takes it
/// all.
template <class Keys, bool Moves>
struct SweepStretch {
  Keys keys;
  Stretches stretches;
  u64* all_cursors;  // by part, and then by stretch

  KEYLINK_FN void operator()(u64 thread) const {
    constexpr u32 kStep = KEYLINK_ON_GPU ? kWarp : 1;
    const u32 lane = thread % kWarp;
    if (!KEYLINK_ON_GPU && lane != 0) return;
    const u64 stretch = thread / kWarp, first = stretch * stretches.length;
    const auto length = u32(std::min(stretches.length, stretches.keys - first));
    const auto load = [&](u32 at) { return keys.load(first + std::min(at, length - 1)); };
    Cursors cursors(all_cursors + stretch, stretches.count, stretches.parts, lane);
    // Each round starts the next one's load, so that the hash does not wait for memory.
    auto next = load(lane);
    for (u32 at = lane; at - lane < length; at += kStep) {
      const auto key = next;
      next = load(at + kStep);
      const u64 place = cursors.take(keys.owner_of(key), at < length);
      if (Moves && at < length) keys.store(first + at, key, place);
    }
    if (!Moves) cursors.write_back();
  }
};

struct WriteCount {
  const u64* cursors;
  u64 stretches;
  Items counts;
  KEYLINK_FN void operator()(u64 part) const {
    counts.set_bits(part, cursors[(part + 1) * stretches] - cursors[part * stretches]);
  }
};

template <class Keys>
void sort_by_owner(Context& context, const Keys& keys, u64 count, const Items& counts) {
  const auto parts = u32(counts.count);
  const u64 length = round_up(std::max(kLeastStretch, kStretchPerPart * parts), kWarp);
  const Stretches stretches{count, length, divide_up(count, length), parts};
  // The counts go in one word further on, so that each sum is where the next cursor begins.
  const auto buffer = context.filled<u64>(parts * stretches.count + 1, 0);
  u64* cursors = buffer.get();
  const u64 threads = stretches.count * kWarp;
  for_each(context, threads, SweepStretch<Keys, false>{keys, stretches, cursors + 1});
  running_sum(context, cursors, buffer.size());
  for_each(context, parts, WriteCount{cursors, stretches.count, counts});
  for_each(context, threads, SweepStretch<Keys, true>{keys, stretches, cursors});
}

}  // namespace

void write_owners(Context& context, const Items& keys, i64 parts, const Items& owners) {
  const u32 part_count = checked_parts(parts);
  check_position_type(owners.type, part_count, "the owners");
  if (may_overwrite(owners, keys, false))
    fail(KEYLINK_INVALID_ARGUMENT, "the owners overlap the keys");
  const RowMask mask(context, keys.bytes);
  each_window(context, keys, [&](u64 first, const Items& part) {
    const LocalOutput out(context, owners.slice(first, part.count), false);
    for_each(context, part.count, WriteOwner{{part, mask.address(), part_count}, out.items()});
    out.deliver(context);
  });
  context.wait();
}

void group_by_owner(Context& context, const Items& keys, const Items& grouped, const Items& places,
                    const Items& counts) {
  const u32 parts = checked_parts(i64(counts.count));
  check_position_type(counts.type, keys.count + 1, "the counts");
  if (places.bytes != 0) check_position_type(places.type, keys.count, "the places");
  if (!compatible(grouped.type, keys.type)) {
    fail(KEYLINK_TYPE_ERROR, "the array for the grouped keys has ", type_name(grouped.type),
         ", but the keys are ", type_name(keys.type));
  }
  if (may_overwrite(grouped, keys, false) || may_overwrite(places, keys, false))
    fail(KEYLINK_INVALID_ARGUMENT, "an output overlaps the keys");

  const RowMask mask(context, keys.bytes);
  const LocalItems local(context, keys);
  const LocalOutput to(context, grouped, false), moved(context, places, false);
  const LocalOutput tally(context, counts, false);
  const Items in = local.items(), out = to.items();
  const auto sort_words = [&](auto zero) {
    using Key = decltype(zero);
    const WordKeys<Key> words{reinterpret_cast<const Key*>(in.data),
                              reinterpret_cast<Key*>(out.data), moved.items(), parts};
    sort_by_owner(context, words, in.count, tally.items());
  };
  const auto are_words = [](const Items& items) {
    return !is_row(items.type) && items.bytes == 8 && items.alignment == 8 && items.packed();
  };
  if (are_words(in) && are_words(out)) {
    in.type.kind == KEYLINK_INT ? sort_words(i64{}) : sort_words(u64{});
  } else {
    const AnyKeys any{{in, mask.address(), parts}, out, moved.items()};
    sort_by_owner(context, any, in.count, tally.items());
  }
  for (const LocalOutput* output : {&to, &moved, &tally}) output->deliver(context);
  context.wait();
}

}  // namespace keylink::host
