// Bulk operations on a mutable table.
#pragma once

#include "arrays/items.hpp"
#include "mutable/slot_plan.hpp"

namespace keylink::host {

/// The arrays of a `keylink_batch`. Absent ones have no bytes.
struct Batch {
  Items keys, values, mask, outcomes, results;

  Batch slice(u64 first, u64 length) const {
    return {keys.slice(first, length), values.slice(first, length), mask.slice(first, length),
            outcomes.slice(first, length), results.slice(first, length)};
  }

  KEYLINK_FN bool skips(u64 i) const { return mask.bytes != 0 && *mask.at(i) == 0; }
  KEYLINK_FN device::Entry entry(const device::Mutable& table, u64 i) const {
    return table.common.has(device::kRowKeys) ? table.entry(keys.at(i), keys.bytes)
                                              : table.entry(keys.integer(i));
  }
  KEYLINK_FN void set_outcome(u64 i, u32 outcome) const {
    if (outcomes.bytes != 0) *outcomes.at(i) = char(outcome);
  }
  KEYLINK_FN void set_result(u64 i, u64 value) const {
    if (results.bytes != 0) results.set_bits(i, value);
  }
};

/// A batch whose types suit the table, on the table's device.
class LocalBatch {
 public:
  LocalBatch(Context& context, const keylink_table& table, const Batch& batch);
  Batch get() const {
    return {keys_.items(), values_.items(), mask_.items(), outcomes_.items(), results_.items()};
  }
  /// Delivers the outputs, and waits if any array was copied.
  void finish(Context& context) const;

 private:
  static const Batch& checked(const keylink_table& table, const Batch& batch);

  LocalItems keys_, values_, mask_;
  LocalOutput outcomes_, results_;
  bool copied_;
};

void update(keylink_table& table, Op op, const Batch& batch, void* stream);
void erase(keylink_table& table, const Batch& batch, void* stream);
/// With a `fallback` in host memory, a miss gets that as its result.
void lookup(const keylink_table& table, const Batch& batch, const void* fallback, void* stream);
void compact(const keylink_table& table, const Batch& batch, const Items& positions,
             const Items& count, void* stream);

}  // namespace keylink::host
