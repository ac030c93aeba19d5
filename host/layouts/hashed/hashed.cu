// Builds the hashed layout. Each pass sorts the records of a range of buckets, looks for
// duplicates, writes the buckets and appends to the spill array. The number of passes leaves no
// trace in the block.
#include "layouts/hashed/hashed.hpp"

#include "arrays/stored.hpp"
#include "layouts/hashed/hashed_lines.hpp"
#include "layouts/hashed/hashed_passes.hpp"
#include "layouts/hashed/hashed_plan.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// Distinct keys share their hash's high half with very few others, unless the seed is unlucky.
constexpr u64 kLongestRun = 32;

/// One attempt to fill an allocated block.
class Attempt {
 public:
  Attempt(Context& context, const HashedKeys& input, const HashedPlan& plan,
          const device::Hashed& table)
      : context_(context),
        input_(input),
        plan_(plan),
        table_(table),
        passes_(context, input, table),
        spills_(context.scratch<u8>(passes_.room())),
        starts_(
            context.scratch<u32>(plan.buckets - passes_.first_bucket(passes_.count() - 1) + 1)) {}

  /// False if another seed is needed. Throws on a duplicate.
  bool run() {
    for (u64 pass = 0; pass < passes_.count(); ++pass) {
      context_.report(table_.common.count * pass / passes_.count(), table_.common.count);
      if (!run_pass(pass)) return false;
    }
    return true;
  }

  const device::Hashed& table() const { return table_; }
  u64 spilled() const { return spilled_; }

  // The members below are public only because nvcc requires it of those that hold lambdas.

  bool run_pass(u64 pass) {
    const u32 first = passes_.first_bucket(pass);
    const u32 end = passes_.first_bucket(pass + 1);
    const u64 found = passes_.load(pass);
    const u64 count = std::min(found, passes_.room());
    sort(context_, passes_.pairs(), count);
    context_.poll();
    const u64 suspect = mark_buckets(first, end, count);
    if (suspect != kNone) fail_if_duplicate(suspect);
    if (suspect != kNone || found > count) return false;
    write_lines(context_, plan_.slots, (end - first) / 2,
                {passes_.records(), starts_.get(), table_.payload_bits, plan_.fingerprint_mask,
                 spills_.get(), reinterpret_cast<u64*>(table_.bucket_address(first))});
    return spill(count);
  }

  /// Finds where each bucket starts. Returns the first record that may repeat an earlier one.
  u64 mark_buckets(u32 first, u32 end, u64 count) {
    const Records sorted = passes_.records();
    const device::Common table = table_.common;
    const u32 buckets = plan_.buckets;
    u32* starts = starts_.get();
    u8* spills = spills_.get();
    return find_first(context_, count + 1, [=] KEYLINK_LAMBDA(u64 i) {
      const u32 from = i == 0 ? first : device::scale(sorted.high[i - 1], buckets) + 1;
      const u32 to = i == count ? end : device::scale(sorted.high[i], buckets);
      for (u32 bucket = from; bucket <= to; ++bucket) starts[bucket - first] = u32(i);
      if (i == count) return false;
      spills[i] = 0;
      if (table.layout == device::kHashedByUser) return false;
      for (u64 j = i; j-- != 0 && sorted.high[j] == sorted.high[i];) {
        if (i - j > kLongestRun) return true;
        if (sorted.hash(j) != sorted.hash(i)) continue;
        if (table.layout != device::kHashedRows || table.keys == 0) return true;
        const device::Row row{
            reinterpret_cast<const void*>(device::stored_key_address(table, sorted.payload(i))),
            table.key_bytes, 0};
        if (row.equals_stored(device::stored_key_address(table, sorted.payload(j)))) return true;
      }
      return false;
    });
  }

  /// Throws if the record's key is there twice.
  void fail_if_duplicate(u64 record) {
    const Records sorted = passes_.records();
    const u32* low =
        sorted.hash_words == 0 ? sorted.high + record : sorted.rest + record * sorted.rest_words;
    const u64 hash = u64{context_.read(sorted.high + record)} << 32 | context_.read(low);
    const u64 first = input_.find(context_, hash, 0);
    const u64 second = first == kNone ? kNone : input_.find(context_, hash, first + 1);
    if (second == kNone) return;
    const std::string key = fetch_item(context_, input_.keys, first);
    if (key == fetch_item(context_, input_.keys, second)) {
      fail_on_duplicate(key, input_.keys.type, first, second);
    }
  }

  /// Appends the pass's spilled records to the spill array, as linear probing would place them.
  /// Record j goes to max(its home, the place after record j - 1). With j subtracted from both,
  /// that is a running maximum, which runs in parallel. False if the array is too small.
  bool spill(u64 count) {
    const Records sorted = passes_.records();
    u32* chosen = passes_.pairs().spare_keys;
    int* shifts = reinterpret_cast<int*>(passes_.pairs().spare_values);
    const u64 spilled = select(context_, spills_.get(), count, chosen);
    spilled_ += spilled;
    if (spilled_ > plan_.most_spilled) return false;
    if (spilled == 0) return true;

    const device::Hashed table = table_;
    for_each(context_, spilled, [=] KEYLINK_LAMBDA(u64 j) {
      const i64 shift = i64(table.spill_home(sorted.high[chosen[j]]) - table.spill_end - j);
      shifts[j] = shift < 0 ? 0 : int(shift < 0x7fffffff ? shift : 0x7fffffff);
    });
    running_max(context_, shifts, spilled);
    const int last_shift = context_.read(shifts + spilled - 1);
    table_.spill_end += last_shift + spilled;
    if (last_shift == 0x7fffffff || table_.spill_end > plan_.spill_entries) return false;
    for_each(context_, spilled, [=] KEYLINK_LAMBDA(u64 j) {
      auto* entries = reinterpret_cast<u128*>(table.spill_address(table.spill_end));
      const u128 entry{sorted.hash(chosen[j]), sorted.payload(chosen[j])};
      for (u64 at = j == 0 ? 0 : shifts[j - 1] + j; at <= shifts[j] + j; ++at) entries[at] = entry;
    });
    return true;
  }

 private:
  Context& context_;
  const HashedKeys input_;
  const HashedPlan plan_;
  device::Hashed table_;
  HashedPasses passes_;
  Buffer<u8> spills_;
  Buffer<u32> starts_;
  u64 spilled_ = 0;
};

}  // namespace

keylink_table build_hashed(Context& context, const Items& keys, const Items& values,
                           const Items& user_hashes) {
  const keylink_options& options = context.options();
  const bool user_hashed = user_hashes.bytes != 0;
  const device::LayoutId layout =
      user_hashed ? device::kHashedByUser : layout_for(keys.type, KEYLINK_ENCODING_HASHED);
  const bool rows = layout == device::kHashedRows;
  const bool masked = rows && options.row_mask != nullptr;
  const bool confirmed =
      user_hashed || masked || (rows && (options.assume_present == 0 || options.keep_keys != 0));
  const bool inline_values = values.bytes != 0 && values.bytes <= 8 && !confirmed;

  const u32 flags =
      (masked ? u32{device::kMaskedRows} : 0) | (inline_values ? u32{device::kInlineValues} : 0);
  const u32 position_bits = bit_width(std::max<u64>(keys.count, 2) - 1);
  const HashedNeeds needs{keys.count, layout == device::kHashed32 ? 32U : 64U,
                          inline_values ? 8 * values.bytes : position_bits,
                          confirmed || options.assume_present != 0};

  for (u32 number = 0; number < kHashedAttempts; ++number) {
    const HashedPlan plan = plan_hashed(needs, number);
    BlockWriter block(context, {keys.count, keys.type, values.type, flags}, layout,
                      u64{plan.buckets} * 32);
    const u64 spill = block.reserve(plan.spill_entries * 16);
    if (confirmed || options.keep_keys != 0) block.reserve_keys();
    if (!inline_values) block.reserve_values();
    block.allocate();
    store_keys(context, block.common(), keys);
    store_values(context, block.common(), values);

    const Items own =
        block.common().keys != 0 ? stored_keys(context, block.common(), keys.type) : keys;
    Attempt attempt(
        context,
        {user_hashed ? user_hashes : own, inline_values ? values : Items{}, layout, plan.seed},
        plan,
        {block.common(), plan.seed, spill, 0, plan.spill_homes, plan.buckets, plan.slots,
         needs.payload_bits});
    if (!attempt.run()) continue;
    block.header().spilled = block.header().spill_reads = attempt.spilled();
    return block.finish(attempt.table());
  }
  fail(KEYLINK_INVALID_ARGUMENT,
       "too many keys share a hash to sort them within scratch_bytes; raise it, or improve the "
       "hash");
}

}  // namespace keylink::host
