// Bulk updates. A table that may grow takes the batch in slices, and grows between them.
#include "mutable/slot_bulk.hpp"
#include "mutable/slot_growth.hpp"
#include "mutable/slot_scans.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

using device::Mutable;

/// The status of a key that the mask leaves out.
constexpr u8 kMasked = 255;
/// The status of a key that has yet to be applied.
constexpr u8 kPending = u8(Status::full);

/// Flags that end a slice early once it has filled the table, since each further new key would
/// probe 128 lines in vain. Each flag serves a share of the keys and has its own cache line, so
/// that a GPU's threads do not queue on one address.
struct StopFlags {
  static constexpr u64 kCount = 64;
  static constexpr u64 kWordsApart = 16;
  static constexpr u64 kKeysInARow = 256;

  u64* words = nullptr;  // null if the slice never ends early

  KEYLINK_FN u64* of(u64 i) const { return words + i / kKeysInARow % kCount * kWordsApart; }
};

struct UpdateEach {
  Mutable table;
  Batch batch;
  Op op;
  u8* statuses;  // or null
  u64 tried;     // the keys before this one have a status, and are applied only if it is pending
  StopFlags stop;

  KEYLINK_FN void operator()(u64 i) const {
    if (i < tried && statuses[i] != kPending) {
      // The caller counts the keys that this slice inserts, and this one has been counted.
      statuses[i] = u8(Status::present);
      return;
    }
    if (!batch.skips(i)) {
      report(i, update(i, batch.entry(table, i), batch.value(i)));
    } else if (statuses != nullptr) {
      statuses[i] = kMasked;
    }
  }

  /// A slice that has ended early leaves the key pending, as a full table does.
  KEYLINK_FN device::Update update(u64 i, const device::Entry& key, u64 value) const {
    if (stop.words != nullptr && atomic_load(stop.of(i)) != 0) return {Status::full, 0};
    const device::Update done = apply(key, value);
    if (done.status == Status::full && stop.words != nullptr) atomic_or(stop.of(i), 1);
    return done;
  }

  KEYLINK_FN bool has_outputs() const {
    return statuses != nullptr || batch.outcomes.bytes != 0 || batch.results.bytes != 0;
  }

  KEYLINK_FN void report(u64 i, const device::Update& done) const {
    batch.set_outcome(i, u8(done.status));
    if (done.status != Status::full) batch.set_result(i, done.value);
    if (statuses != nullptr) statuses[i] = u8(done.status);
  }

  /// Atomics on one address queue up, so a warp first combines the values of its equal keys.
  KEYLINK_FN device::Update apply(const device::Entry& key, u64 value) const {
#if KEYLINK_ON_GPU
    unsigned peers = 0;
    if (device::Arithmetic::combines(op)) {
      peers = __match_any_sync(__activemask(), key.key.low);
      if (table.form().is_wide()) peers = __match_any_sync(peers, key.key.high);
    }
    const bool shared = (peers & (peers - 1)) != 0;
    const int leader = __ffs(peers) - 1;
    const u64 own = value;
    if (peers == ~0U) {
      for (u32 apart = kWarp / 2; apart != 0; apart /= 2)
        value = table.arithmetic().combine(op, value, __shfl_xor_sync(peers, value, apart));
    } else {
      for (unsigned rest = peers & (peers - 1); rest != 0; rest &= rest - 1)
        value = table.arithmetic().combine(op, value, __shfl_sync(peers, own, __ffs(rest) - 1));
    }
    const bool follows = shared && int(threadIdx.x % 32) != leader;
    device::Update done{};
    if (!follows) done = table.update(key, device::SameBits{key.key}, value, op);
    if (shared) {
      done = {Status(__shfl_sync(peers, int(done.status), leader)),
              __shfl_sync(peers, done.value, leader)};
      if (follows && done.status == Status::inserted) done.status = Status::present;
    }
    return done;
#else
    return table.update(key, device::SameBits{key.key}, value, op);
#endif
  }
};

/// For many keys under an operation that combines values. A warp takes a tile of the batch, and its
/// threads hold back the values for the tile's first key, which then costs one atomic in all. A key
/// that fills much of the batch is the first of as many tiles.
struct UpdateTile {
  static constexpr u32 kRounds = 32;
  static constexpr u64 kKeys = u64{kRounds} * kWarp;

  UpdateEach each;

  KEYLINK_FN void operator()(u64 thread) const {
    const Batch& batch = each.batch;
    // A GPU's threads take turns within the tile. A CPU's take a stretch each, by its first key.
    const u64 tile = thread / kWarp * kKeys;
    const u64 first = KEYLINK_ON_GPU ? tile + thread % kWarp : thread * kRounds;
    const u64 step = KEYLINK_ON_GPU ? kWarp : 1;
    const u64 model = KEYLINK_ON_GPU || first >= batch.keys.count ? tile : first;
    const u128 hot = batch.entry(each.table, model).key;
    u32 held = 0;  // a bit for each round
    u64 value = 0;
    KEYLINK_NO_UNROLL
    for (u32 round = 0; round < kRounds; ++round) {
      const u64 i = first + round * step;
#if KEYLINK_ON_GPU
      __syncwarp();
#endif
      if (i >= batch.keys.count) continue;
      if (i < each.tried || batch.skips(i) || batch.entry(each.table, i).key != hot) {
        each(i);
        continue;
      }
      value = held == 0 ? batch.value(i)
                        : each.table.arithmetic().combine(each.op, value, batch.value(i));
      held |= 1U << round;
    }
#if KEYLINK_ON_GPU
    __syncwarp();
#endif
    if (held == 0) return;
    const auto lowest_held = [&] { return first + device::count_ones(~held & (held - 1)) * step; };
    device::Update done = each.update(lowest_held(), batch.entry(each.table, lowest_held()), value);
    for (; held != 0 && each.has_outputs(); held &= held - 1) {
      each.report(lowest_held(), done);
      if (done.status == Status::inserted) done.status = Status::present;
    }
  }
};

void update_all(const Context& context, const UpdateEach& each) {
  // Fewer keys would leave a GPU's threads idle in tiles.
  constexpr u64 kLeastTiled = u64{1} << 21;
  const u64 count = each.batch.keys.count;
  if (count < kLeastTiled || !device::Arithmetic::combines(each.op))
    return for_each(context, count, each);
  for_each(context, divide_up(count, UpdateTile::kKeys) * kWarp, UpdateTile{each});
}

/// A batch of up to this many keys is never cut into slices, and on the CPU allocates nothing.
constexpr u64 kShortSlice = 1024;

struct SliceCounts {
  u64 inserted;
  u64 pending;
};

SliceCounts count_statuses(Context& context, const u8* statuses, u64 count) {
  if (!context.on_gpu() && count <= kShortSlice) {
    return {u64(std::count(statuses, statuses + count, u8(Status::inserted))),
            u64(std::count(statuses, statuses + count, kPending))};
  }
  const u64 both = sum_over(context, count, [=] KEYLINK_LAMBDA(u64 i) {
    return u64{statuses[i] == kPending} << 32 | u64{statuses[i] == u8(Status::inserted)};
  });
  return {u32(both), both >> 32};
}

u64 first_pending(Context& context, const u8* statuses, u64 count) {
  return find_first(context, count, [=] KEYLINK_LAMBDA(u64 i) { return statuses[i] == kPending; });
}

/// Applies fewer than 2^32 keys, with a byte of `statuses` for each. `repeats` counts the keys that
/// were already present since the table was last found full.
void update_in_slices(Context& context, keylink_table& table, Op op, const Batch& batch,
                      u8* statuses, u64& repeats) {
  const u64 count = batch.keys.count;
  Buffer<u64> stop_flags;
  u64 tried = 0;
  for (u64 done = 0; done < count;) {
    // A slice of new keys leaves a fifth of the slots vacant. Keys that repeat earn a longer slice,
    // which is a bet that the next ones repeat too.
    const u64 most_used = slots_of(table).common.count * 8 / 5;
    const u64 safe_length =
        std::max(most_used - std::min(most_used, table.occupancy.used), kShortSlice);
    const u64 length = std::min(std::max(safe_length, repeats), count - done);
    const bool bets = length > safe_length;
    if (bets && stop_flags.size() == 0)
      stop_flags = context.filled<u64>(StopFlags::kCount * StopFlags::kWordsApart, 0);
    update_all(context, {slots_of(table),
                         batch.slice(done, length),
                         op,
                         statuses + done,
                         tried - done,
                         {bets ? stop_flags.get() : nullptr}});
    tried = std::max(tried, done + length);

    const SliceCounts counts = count_statuses(context, statuses + done, length);
    const bool overloaded = record_updates(table, length, counts.inserted);
    const bool changed =
        (counts.pending != 0 || overloaded) && make_room(context, table, counts.pending != 0);
    if (counts.pending == 0) {
      repeats += length - counts.inserted;
      done += length;
    } else if (changed || bets) {
      repeats = 0;
      stop_flags = {};
      done += first_pending(context, statuses + done, length);
    } else {
      fail(KEYLINK_FULL, "the table is full at its capacity limit of ",
           slots_of(table).common.count, "; it holds ", table.occupancy.used, " keys");
    }
    if (done < count) context.check_interrupt();
  }
}

void update_growing(Context& context, keylink_table& table, Op op, const Batch& batch) {
  if (table.occupancy.used == kNone) {
    table.occupancy.used =
        count_keys(context, slots_of(table)) + count_erased(context, slots_of(table));
  }
  u64 repeats = 0;
  if (!context.on_gpu() && batch.keys.count <= kShortSlice) {
    u8 statuses[kShortSlice];
    return update_in_slices(context, table, op, batch, statuses, repeats);
  }
  const u64 window = std::min<u64>(batch.keys.count, 1 << 27);
  const auto statuses = context.scratch<u8>(window);
  for (u64 first = 0; first < batch.keys.count; first += window) {
    update_in_slices(context, table, op, batch.slice(first, window), statuses.get(), repeats);
  }
}

}  // namespace

void check_keys_fit(Context& context, const keylink_table& table, const Batch& batch) {
  const keylink_dtype held = table.header.key_type;
  const keylink_dtype given = batch.keys.type;
  const bool widens = given.kind == held.kind
                          ? given.bytes <= held.bytes
                          : given.kind == KEYLINK_UINT && given.bytes < held.bytes;
  if (is_row(held) || widens) return;
  const Mutable slots = slots_of(table);
  const u64 unfit = find_first(context, batch.keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    return !batch.skips(i) && !batch.entry(slots, i).fits;
  });
  if (unfit == kNone) return;
  fail(KEYLINK_OUT_OF_RANGE, "key ",
       KeyText{key_text(fetch_item(context, batch.keys, unfit).data(), given)}, " at position ",
       AtPosition{unfit}, " does not fit the table's ", type_name(held), " keys");
}

Op checked_op(const keylink_table& table, Op op) {
  const Mutable slots = slots_of(table);
  if (op < Op::insert || op > Op::add_complex)
    fail(KEYLINK_INVALID_ARGUMENT, "there is no operation ", int(op));
  if (op > Op::assign && slots.common.value_bytes == 0) fail_on_kind(table, "a HashMap");
  const keylink_dtype type = table.header.value_type;
  const bool is_complex = type.kind == KEYLINK_COMPLEX && type.lanes == 0 && type.bytes == 8;
  if (is_complex && (op == Op::add || op == Op::add_complex)) return Op::add_complex;
  if (op == Op::add_complex || (is_complex && device::Arithmetic::combines(op))) {
    fail(KEYLINK_TYPE_ERROR,
         is_complex ? "min and max need real numbers" : "this add is of complex64",
         ", but the table's values are ", type_name(type));
  }
  const bool counts = is_integer(table.header.value_type);
  if (op == Op::number ? !counts
                       : op > Op::assign && slots.value_kind == device::Arithmetic::kNone) {
    fail(KEYLINK_TYPE_ERROR,
         op == Op::number ? "IDs need integers" : "add, min and max need numbers",
         ", but the table's values are ", type_name(type));
  }
  return op;
}

void update(keylink_table& table, Op op, const Batch& batch, void* stream) {
  Context context = context_of(table, stream);
  const LocalBatch local(context, table, batch);
  op = checked_op(table, op);
  if (table.header.value_type.bytes != 0 && op != Op::number && batch.values.bytes == 0) {
    fail(KEYLINK_INVALID_ARGUMENT, "a HashMap needs values beside the keys");
  }
  check_keys_fit(context, table, local.get());
  if (table.growth.factor == 0) {
    table.occupancy.used = kNone;
    update_all(context, {slots_of(table), local.get(), op, nullptr, 0, {}});
  } else {
    try {
      update_growing(context, table, op, local.get());
    } catch (const Error& error) {
      // An interrupted slice has inserted keys that were not counted.
      if (error.status() != KEYLINK_FULL) table.occupancy.used = kNone;
      throw;
    }
  }
  local.finish(context);
}

}  // namespace keylink::host
