// A stable counting sort of items into parts. The items are cut into stretches, each with a cursor
// for each part. A first sweep counts, a prefix sum turns the counts into places, and a second
// sweep moves the items. They come from a `Source`, which has:
//
//   Item load(u64 i)                       of at most 16 bytes
//   u32 part_of(Item)
//   void store(Item, u32 part, u64 place)  the places of all the parts are counted together
//   void note_place(u64 i, u64 place)
#pragma once

#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

/// The items that a warp can hold in shared memory. So few are also enough for a million items to
/// fill a GPU.
template <class Item>
constexpr u32 kShortStretch = 4096 / sizeof(Item);

/// One stretch's cursors. All the threads of a GPU's warp make each call.
class Cursors {
 public:
  /// With few parts, each thread holds one cursor in a register, which spares the warp its atomics.
  KEYLINK_FN Cursors(u64* first, u64 stride, u32 parts, u32 lane)
      : first_(first), stride_(stride), parts_(parts), lane_(lane) {
    if (holds_one()) held_ = first_[lane_ * stride_];
  }

  /// The next places of the threads' parts, in the order of the threads.
  KEYLINK_FN u64 take(u32 part, bool has_item) {
#if KEYLINK_ON_GPU
    const unsigned earlier = (1U << lane_) - 1;
    if (parts_ > kWarp) {
      const unsigned peers = __match_any_sync(~0U, has_item ? part : parts_);
      const bool leads = has_item && (peers & earlier) == 0;
      const u64 place = leads ? atomic_add(first_ + part * stride_, __popc(peers)) : 0;
      return __shfl_sync(~0U, place, __ffs(peers) - 1) + __popc(peers & earlier);
    }
    unsigned takers = __ballot_sync(~0U, has_item);  // of the cursor that this thread holds
    KEYLINK_UNROLL
    for (u32 bit = 1; bit < kWarp; bit *= 2)
      takers &= __ballot_sync(~0U, (part & bit) != 0) ^ ((lane_ & bit) != 0 ? 0 : ~0U);
    const u64 place =
        __shfl_sync(~0U, held_, part) + __popc(__shfl_sync(~0U, takers, part) & earlier);
    held_ += __popc(takers);
    return place;
#else
    return has_item ? first_[part * stride_]++ : 0;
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

/// A GPU's warp takes a stretch, 32 items at a time. On the CPU, the warp's first thread takes it
/// all.
struct Stretches {
  u64 items, length, count;
  u32 parts;
  u64* cursors;  // by part, and then by stretch

  /// The first place of a part, or the end of the last. It is valid until the items are moved.
  KEYLINK_FN u64 begin_of(u64 part) const { return cursors[part * count]; }

  /// Calls `visit(i, item, part, place, has_item)` for each item of the thread's stretch, with the
  /// whole warp, and returns the cursors after the last.
  template <class Source, class Visit>
  KEYLINK_FN Cursors sweep(const Source& source, u64 thread, const Visit& visit) const {
    constexpr u32 kStep = KEYLINK_ON_GPU ? kWarp : 1;
    const u32 lane = thread % kWarp;
    const u64 stretch = thread / kWarp, first = stretch * length;
    const u32 size = KEYLINK_ON_GPU || lane == 0 ? u32(std::min(length, items - first)) : 0;
    Cursors own(cursors + stretch, count, parts, lane);
    if (size == 0) return own;
    // Each round starts the next one's load, so that it does not wait for memory.
    auto next = source.load(std::min(first + lane, items - 1));
    for (u32 at = lane; at - lane < size; at += kStep) {
      const auto item = next;
      next = source.load(std::min(first + at + kStep, items - 1));
      const u32 part = source.part_of(item);
      visit(first + at, item, part, own.take(part, at < size), at < size);
    }
    return own;
  }
};

template <class Source>
struct CountStretch {
  Source source;
  Stretches stretches;
  KEYLINK_FN void operator()(u64 thread) const {
    stretches.sweep(source, thread, [](u64, auto, u32, u64, bool) {}).write_back();
  }
};

template <class Source>
struct MoveStretch {
  Source source;
  Stretches stretches;
  KEYLINK_FN void operator()(u64 thread) const {
    stretches.sweep(source, thread, [&](u64 i, auto item, u32 part, u64 place, bool has_item) {
      if (!has_item) return;
      source.store(item, part, place);
      source.note_place(i, place);
    });
  }
};

/// As `MoveStretch`, for a GPU and at most 32 parts. It groups a stretch in shared memory and then
/// writes each part's run at once, since writes that fill only part of a sector are slow.
template <class Source>
struct MoveStretchInRuns {
  Source source;
  Stretches stretches;

  KEYLINK_FN void operator()([[maybe_unused]] u64 thread) const {
#if KEYLINK_ON_GPU
    using Item = decltype(source.load(0));
    __shared__ Item staged_by_warp[kBlockThreads / kWarp][kShortStretch<Item>];
    Item* staged = staged_by_warp[threadIdx.x / kWarp];
    // Each thread knows the run of the part that has its number.
    const u32 lane = thread % kWarp;
    const u64* cursor =
        stretches.cursors + min(lane, stretches.parts - 1) * stretches.count + thread / kWarp;
    const u64 begin = cursor[0];
    const u32 size = lane < stretches.parts ? u32(cursor[1] - begin) : 0;
    const u32 staged_begin = running_sum_of_warp(size) - size;

    stretches.sweep(source, thread, [&](u64 i, Item item, u32 part, u64 place, bool has_item) {
      const u32 shift = __shfl_sync(~0U, staged_begin - u32(begin), part);
      if (!has_item) return;
      staged[u32(place) + shift] = item;
      source.note_place(i, place);
    });
    __syncwarp();
    for (u32 part = 0; part < stretches.parts; ++part) {
      const u64 to = __shfl_sync(~0U, begin, part);
      const u32 from = __shfl_sync(~0U, staged_begin, part), run = __shfl_sync(~0U, size, part);
      for (u32 at = lane; at < run; at += kWarp) source.store(staged[from + at], part, to + at);
    }
#endif
  }
};

/// Queues the sort. Between its sweeps, it calls `on_counted(stretches)`.
template <class Source, class OnCounted>
void counting_sort(Context& context, const Source& source, u64 count, u32 parts,
                   const OnCounted& on_counted) {
  // With many parts, longer stretches keep the cursors to half a byte an item.
  const u64 length =
      parts <= kWarp ? kShortStretch<decltype(source.load(0))> : round_up(u64{16} * parts, kWarp);
  Stretches stretches{count, length, divide_up(count, length), parts, nullptr};
  const u64 threads = stretches.count * kWarp;
  const auto buffer = context.filled<u64>(parts * stretches.count + 1, 0);
  // The counts go in one word further on, so that each sum is where the next cursor begins.
  stretches.cursors = buffer.get() + 1;
  for_each(context, threads, CountStretch<Source>{source, stretches});
  stretches.cursors = buffer.get();
  queue_running_sum(context, stretches.cursors, buffer.size());
  on_counted(stretches);
  if (context.on_gpu() && parts <= kWarp)
    return for_each(context, threads, MoveStretchInRuns<Source>{source, stretches});
  for_each(context, threads, MoveStretch<Source>{source, stretches});
}

}  // namespace keylink::host
