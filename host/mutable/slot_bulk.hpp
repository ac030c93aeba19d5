// Bulk operations on a mutable table.
#pragma once

#include <optional>
#include <vector>

#include "arrays/items.hpp"
#include "mutable/slot_plan.hpp"

namespace keylink::host {

/// The arrays of a `keylink_batch`. Absent ones have no bytes.
struct Batch {
  Items keys, values, mask, outcomes, results;
  u64 shared_value = 0;  // stands in for absent values

  Batch slice(u64 first, u64 length) const {
    return {keys.slice(first, length),     values.slice(first, length),  mask.slice(first, length),
            outcomes.slice(first, length), results.slice(first, length), shared_value};
  }

  KEYLINK_FN bool skips(u64 i) const { return mask.bytes != 0 && *mask.at(i) == 0; }
  KEYLINK_FN device::Entry entry(const device::Mutable& table, u64 i) const {
    return table.common.has(device::kRowKeys) ? table.entry(keys.at(i), keys.bytes)
                                              : table.entry(keys.integer(i));
  }
  KEYLINK_FN u64 value(u64 i) const { return values.bytes != 0 ? values.bits(i) : shared_value; }
  KEYLINK_FN void set_outcome(u64 i, u32 outcome) const {
    if (outcomes.bytes != 0) *outcomes.at(i) = char(outcome);
  }
  KEYLINK_FN void set_result(u64 i, u64 value) const {
    if (results.bytes != 0) results.set_bits(i, value);
  }
};

/// A batch whose types suit the table, on the table's device, with no input that an output would
/// overwrite.
class LocalBatch {
 public:
  /// `packed` has outputs that are written in another order than the keys', besides the results.
  LocalBatch(Context& context, const keylink_table& table, const Batch& batch,
             const std::vector<Items>& packed = {});
  const Batch& get() const { return local_; }
  /// Delivers the outputs, and waits if any array was copied from another device.
  void finish(Context& context) const;

 private:
  Batch local_;
  std::optional<LocalItems> inputs_[3];
  Buffer<char> input_copies_[3];
  LocalOutput outcomes_, results_;
  bool copied_ = false;
};

/// Throws unless the table's key type holds every key of a local batch.
void check_keys_fit(Context& context, const keylink_table& table, const Batch& batch);

/// Throws unless the table's values allow `op`. Returns it as the device code takes it.
Op checked_op(const keylink_table& table, Op op);

void update(keylink_table& table, Op op, const Batch& batch, void* stream);
void erase(keylink_table& table, const Batch& batch, void* stream);
/// With a `fallback` in host memory, a miss gets that as its result.
void lookup(const keylink_table& table, const Batch& batch, const void* fallback, void* stream);
void compact(const keylink_table& table, const Batch& batch, const Items& positions,
             const Items& count, void* stream);

}  // namespace keylink::host
