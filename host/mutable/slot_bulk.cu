#include "mutable/slot_bulk.hpp"

#include "mutable/slot_growth.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

using device::Mutable;

KEYLINK_FN Mutable::Found find_one(const Mutable& table, const Batch& batch, u64 i) {
  const device::Entry key = batch.entry(table, i);
  return table.find(key, device::SameBits{key.key}, false);
}

struct LookUp {
  Mutable table;
  Batch batch;
  bool has_fallback;
  u64 fallback;
  KEYLINK_FN void operator()(u64 i) const {
    if (batch.skips(i)) return;
    const Mutable::Found found = find_one(table, batch, i);
    batch.set_outcome(i, found.slot != 0);
    if (found.slot != 0 || has_fallback)
      batch.set_result(i, found.slot != 0 ? found.value : fallback);
  }
};

struct Erase {
  Mutable table;
  Batch batch;
  KEYLINK_FN void operator()(u64 i) const {
    if (batch.skips(i)) return;
    const device::Entry key = batch.entry(table, i);
    batch.set_outcome(i, table.erase(key, device::SameBits{key.key}));
  }
};

struct Compact {
  Mutable table;
  Batch batch;
  Items positions;
  u64* hits;
  KEYLINK_FN void operator()(u64 i) const {
    if (batch.skips(i)) return;
    const Mutable::Found found = find_one(table, batch, i);
    batch.set_outcome(i, found.slot != 0);
    if (found.slot == 0) return;
    const u64 at = atomic_add(hits, 1);
    if (at < positions.count) positions.set_bits(at, i);
    if (at < batch.results.count) batch.set_result(at, found.value);
  }
};

const Batch& checked(const keylink_table& table, const Batch& batch) {
  hashable_slots_of(table);
  check_query_type(table, batch.keys.type);
  if (batch.values.bytes != 0) check_value_type(table, batch.values.type, "the values");
  if (batch.results.bytes != 0) check_value_type(table, batch.results.type, "the results");
  if (batch.mask.bytes != 0) check_flag_type(batch.mask.type, "the mask's items");
  if (batch.outcomes.bytes != 0) check_flag_type(batch.outcomes.type, "the outcomes");
  return batch;
}

}  // namespace

LocalBatch::LocalBatch(Context& context, const keylink_table& table, const Batch& batch,
                       const std::vector<Items>& packed)
    : local_(checked(table, batch)),
      outcomes_(context, batch.outcomes, batch.mask.bytes != 0),
      results_(context, batch.results, true) {
  // One value for all keys travels in the kernel's parameters, so that a CUDA graph can capture it.
  if (const Items& values = batch.values; values.count != 0 && values.stride == 0 &&
                                          !values.device.is_cuda() && values.type.big_endian == 0) {
    local_.shared_value = values.bits(0);
    local_.values = {};
  }
  local_.outcomes = outcomes_.items();
  local_.results = results_.items();
  Items* const inputs[] = {&local_.keys, &local_.values, &local_.mask};
  for (std::size_t n = 0; n < std::size(inputs); ++n) {
    Items& input = *inputs[n];
    copied_ |= LocalItems::needs_copy(context, input);
    input = inputs_[n].emplace(context, input).items();
    // A growing table reads a refused key again after it has written its outcome. That outcome is
    // not 0, so it can stand in for the mask, but not for the key or the value.
    bool overwritten = may_overwrite(local_.outcomes, input, &input == &local_.mask) ||
                       may_overwrite(local_.results, input, packed.empty());
    for (const Items& output : packed) overwritten |= may_overwrite(output, input, false);
    if (overwritten) input_copies_[n] = move_to_scratch(context, input);
  }
}

void LocalBatch::finish(Context& context) const {
  outcomes_.deliver(context);
  results_.deliver(context);
  if (copied_) context.wait();
}

void erase(keylink_table& table, const Batch& batch, void* stream) {
  Context context = context_of(table, stream);
  const LocalBatch local(context, table, batch);
  for_each(context, batch.keys.count, Erase{slots_of(table), local.get()});
  if (record_erases(table, batch.keys.count)) purge(context, table);
  local.finish(context);
}

void lookup(const keylink_table& table, const Batch& batch, const void* fallback, void* stream) {
  Context context = context_of(table, stream);
  const LocalBatch local(context, table, batch);
  LookUp look_up{slots_of(table), local.get(), fallback != nullptr, 0};
  if (fallback != nullptr) std::memcpy(&look_up.fallback, fallback, batch.results.bytes);
  for_each(context, batch.keys.count, look_up);
  local.finish(context);
}

void compact(const keylink_table& table, const Batch& batch, const Items& positions,
             const Items& count, void* stream) {
  if (positions.bytes != 0) check_position_type(positions.type, batch.keys.count, "the positions");
  if (!is_integer(count.type) || count.alignment != 8 || count.bytes != 8 || count.count != 1) {
    fail(KEYLINK_TYPE_ERROR, "the count must be one aligned 64-bit integer");
  }
  Context context = context_of(table, stream);
  const LocalBatch local(context, table, batch, {positions, count});
  const LocalOutput local_positions(context, positions, true);
  const LocalOutput hits(context, count, false);
  context.fill(hits.items().data, 0, sizeof(u64));
  for_each(context, batch.keys.count,
           Compact{slots_of(table), local.get(), local_positions.items(),
                   reinterpret_cast<u64*>(hits.items().data)});
  local_positions.deliver(context);
  hits.deliver(context);
  local.finish(context);
}

}  // namespace keylink::host
