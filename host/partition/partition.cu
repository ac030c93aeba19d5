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
  KEYLINK_FN void store(u64 i, u64 place) const {
    const Items& keys = owner_of.keys;
    grouped.set_bytes(place, 0, keys.at(i), keys.bytes, keys.alignment);
  }
};

/// Packed 64-bit integers. Hashing is bound by instructions, and these need the fewest.
template <class Key>
struct WordKeys {
  const Key* keys;
  Key* grouped;
  Items places;
  u32 parts;

  KEYLINK_FN Key load(u64 i) const { return keys[i]; }
  KEYLINK_FN u32 owner_of(Key key) const { return keylink::owner_of(key, parts); }
  KEYLINK_FN void store(Key key, u64 place) const { grouped[place] = key; }
};

/// A GPU's warp takes a stretch, 32 keys at a time. On the CPU, the warp's first thread takes it
/// all.
struct Stretches {
  u64 keys, length, count;
  u32 parts;
  u64* cursors;  // by part, and then by stretch

  /// Calls `visit(i, key, part, place, has_key)` for each key of the thread's stretch, with the
  /// whole warp, and returns the cursors after the last.
  template <class Keys, class Visit>
  KEYLINK_FN Cursors sweep(const Keys& source, u64 thread, const Visit& visit) const {
    constexpr u32 kStep = KEYLINK_ON_GPU ? kWarp : 1;
    const u32 lane = thread % kWarp;
    const u64 stretch = thread / kWarp, first = stretch * length;
    const u32 size = KEYLINK_ON_GPU || lane == 0 ? u32(std::min(length, keys - first)) : 0;
    Cursors own(cursors + stretch, count, parts, lane);
    // Each round starts the next one's load, so that the hash does not wait for memory.
    auto next = source.load(std::min(first + lane, keys - 1));
    for (u32 at = lane; at - lane < size; at += kStep) {
      const auto key = next;
      next = source.load(std::min(first + at + kStep, keys - 1));
      const u32 part = source.owner_of(key);
      visit(first + at, key, part, own.take(part, at < size), at < size);
    }
    return own;
  }
};

template <class Keys>
struct CountStretch {
  Keys keys;
  Stretches stretches;
  KEYLINK_FN void operator()(u64 thread) const {
    stretches.sweep(keys, thread, [](u64, auto, u32, u64, bool) {}).write_back();
  }
};

template <class Keys>
struct MoveStretch {
  Keys keys;
  Stretches stretches;
  KEYLINK_FN void operator()(u64 thread) const {
    stretches.sweep(keys, thread, [&](u64 i, auto key, u32 /*part*/, u64 place, bool has_key) {
      if (!has_key) return;
      keys.store(key, place);
      if (keys.places.bytes != 0) keys.places.set_bits(i, place);
    });
  }
};

/// As `MoveStretch`, for a GPU and at most 32 parts. It groups a stretch in shared memory and then
/// writes each part's run at once, since writes that fill only part of a sector are slow.
template <class Key>
struct MoveStretchInRuns {
  static_assert(kStretchPerPart * kWarp <= kLeastStretch);
  WordKeys<Key> keys;
  Stretches stretches;

  KEYLINK_FN void operator()([[maybe_unused]] u64 thread) const {
#if KEYLINK_ON_GPU
    __shared__ Key staged_by_warp[kBlockThreads / kWarp][kLeastStretch];
    Key* staged = staged_by_warp[threadIdx.x / kWarp];
    // Each thread knows the run of the part that has its number.
    const u32 lane = thread % kWarp;
    const u64* cursor =
        stretches.cursors + min(lane, stretches.parts - 1) * stretches.count + thread / kWarp;
    const u64 begin = cursor[0];
    const u32 size = lane < stretches.parts ? u32(cursor[1] - begin) : 0;
    u32 staged_end = size;
    for (u32 apart = 1; apart < kWarp; apart *= 2) {
      const u32 earlier = __shfl_up_sync(~0U, staged_end, apart);
      if (lane >= apart) staged_end += earlier;
    }
    const u32 staged_begin = staged_end - size;

    stretches.sweep(keys, thread, [&](u64 i, Key key, u32 part, u64 place, bool has_key) {
      const u32 shift = __shfl_sync(~0U, staged_begin - u32(begin), part);
      if (!has_key) return;
      staged[u32(place) + shift] = key;
      if (keys.places.bytes != 0) keys.places.set_bits(i, place);
    });
    __syncwarp();
    for (u32 part = 0; part < stretches.parts; ++part) {
      const u64 to = __shfl_sync(~0U, begin, part);
      const u32 from = __shfl_sync(~0U, staged_begin, part), run = __shfl_sync(~0U, size, part);
      for (u32 at = lane; at < run; at += kWarp) keys.store(staged[from + at], to + at);
    }
    __syncwarp();
#endif
  }
};

void move_keys(Context& context, const AnyKeys& keys, const Stretches& stretches) {
  for_each(context, stretches.count * kWarp, MoveStretch<AnyKeys>{keys, stretches});
}

template <class Key>
void move_keys(Context& context, const WordKeys<Key>& keys, const Stretches& stretches) {
  const u64 threads = stretches.count * kWarp;
  if (context.on_gpu() && stretches.parts <= kWarp)
    return for_each(context, threads, MoveStretchInRuns<Key>{keys, stretches});
  for_each(context, threads, MoveStretch<WordKeys<Key>>{keys, stretches});
}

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
  Stretches stretches{count, length, divide_up(count, length), parts, nullptr};
  const auto buffer = context.filled<u64>(parts * stretches.count + 1, 0);
  // The counts go in one word further on, so that each sum is where the next cursor begins.
  stretches.cursors = buffer.get() + 1;
  for_each(context, stretches.count * kWarp, CountStretch<Keys>{keys, stretches});
  stretches.cursors = buffer.get();
  running_sum(context, stretches.cursors, buffer.size());
  for_each(context, parts, WriteCount{stretches.cursors, stretches.count, counts});
  move_keys(context, keys, stretches);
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
