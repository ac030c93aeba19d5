// Bulk updates. A table that may grow takes the batch in slices, and grows between them.
#include "mutable/slot_bulk.hpp"
#include "mutable/slot_growth.hpp"
#include "mutable/slot_scans.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

using device::Mutable;

/// Beyond any `Status`.
constexpr u8 kNotTried = 255;

struct UpdateEach {
  Mutable table;
  Batch batch;
  Op op;
  u8* statuses;  // or null
  bool retry;    // only where the status is `full`

  KEYLINK_FN void operator()(u64 i) const {
    if (retry && statuses[i] != u8(Status::full)) return;
    u8 status = kNotTried;
    if (!batch.skips(i)) {
      const device::Update done =
          apply(batch.entry(table, i), batch.values.bytes != 0 ? batch.values.bits(i) : 0);
      status = u8(done.status);
      batch.set_outcome(i, status);
      if (done.status != Status::full) batch.set_result(i, done.value);
    }
    if (statuses != nullptr) statuses[i] = status;
  }

  /// Atomics on one address queue up, so a warp first combines the values of its equal keys.
  KEYLINK_FN device::Update apply(const device::Entry& key, u64 value) const {
#if KEYLINK_ON_GPU
    unsigned peers = 0;
    if (op >= Op::add && op <= Op::max) {
      peers = __match_any_sync(__activemask(), key.key.low);
      if (table.form().is_wide()) peers = __match_any_sync(peers, key.key.high);
    }
    const bool shared = (peers & (peers - 1)) != 0;
    const int leader = __ffs(peers) - 1;
    const u64 own = value;
    for (unsigned rest = peers & (peers - 1); rest != 0; rest &= rest - 1) {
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

void check_op(const keylink_table& table, Op op, const Batch& batch) {
  const Mutable slots = slots_of(table);
  if (op < Op::insert || op > Op::number)
    fail(KEYLINK_INVALID_ARGUMENT, "there is no operation ", int(op));
  if (op > Op::assign && slots.common.value_bytes == 0) fail_on_kind(table, "a HashMap");
  const bool counts = is_integer(table.header.value_type);
  if (op == Op::number ? !counts
                       : op > Op::assign && slots.value_kind == device::Arithmetic::kNone) {
    fail(KEYLINK_TYPE_ERROR,
         op == Op::number ? "IDs need integers" : "add, min and max need numbers",
         ", but the table's values are ", type_name(table.header.value_type));
  }
  if (slots.common.value_bytes != 0 && op != Op::number && batch.values.bytes == 0) {
    fail(KEYLINK_INVALID_ARGUMENT, "a HashMap needs values beside the keys");
  }
}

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

/// Returns the keys inserted, and leaves the table with room for more if it may have it.
u64 update_slice(Context& context, keylink_table& table, Op op, const Batch& slice, u8* statuses) {
  u64 inserted = 0;
  for (bool retry = false;; retry = true) {
    for_each(context, slice.keys.count, UpdateEach{slots_of(table), slice, op, statuses, retry});
    const u64 counts = sum_over(context, slice.keys.count, [=] KEYLINK_LAMBDA(u64 i) {
      return u64{statuses[i] == u8(Status::full)} << 32 | u64{statuses[i] == u8(Status::inserted)};
    });
    const u64 refused = counts >> 32;
    const u64 newly = u32(counts) - std::exchange(inserted, u32(counts));
    table.occupancy.used += newly;
    const bool crowded = newly != 0 && table.occupancy.used > slots_of(table).common.count;
    const bool changed = (refused != 0 || crowded) && make_room(context, table, refused != 0);
    if (refused == 0) return inserted;
    if (!changed) {
      fail(KEYLINK_FULL, "the table is full at its capacity limit of ",
           slots_of(table).common.count, "; it holds ", table.occupancy.used, " keys");
    }
  }
}

void update_growing(Context& context, keylink_table& table, Op op, const Batch& batch) {
  if (table.occupancy.used == kNone) {
    table.occupancy.used =
        count_keys(context, slots_of(table)) + count_erased(context, slots_of(table));
  }
  const u64 window = std::min<u64>(batch.keys.count, 1 << 27);
  const auto statuses = context.scratch<u8>(window);
  u64 repeats = 0;
  for (u64 done = 0; done < batch.keys.count;) {
    // A slice of new keys leaves a fifth of the slots vacant. Keys that repeat earn longer slices.
    const u64 most_used = slots_of(table).common.count * 8 / 5;
    const u64 room = most_used - std::min(most_used, table.occupancy.used);
    const Batch slice = batch.slice(done, std::min(std::max({room, repeats, u64{1024}}), window));
    repeats += slice.keys.count - update_slice(context, table, op, slice, statuses.get());
    done += slice.keys.count;
  }
}

}  // namespace

void update(keylink_table& table, Op op, const Batch& batch, void* stream) {
  Context context = context_of(table, stream);
  const LocalBatch local(context, table, batch);
  check_op(table, op, batch);
  check_keys_fit(context, table, local.get());
  if (table.growth.factor != 0) {
    update_growing(context, table, op, local.get());
  } else {
    for_each(context, batch.keys.count,
             UpdateEach{slots_of(table), local.get(), op, nullptr, false});
    table.occupancy.used = kNone;
  }
  local.finish(context);
}

}  // namespace keylink::host
