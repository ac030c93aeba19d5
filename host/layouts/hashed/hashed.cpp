// Builds the hashed layout. Each pass takes the records of a range of lines, sorts them by the top
// bits of their hashes, writes the lines and appends to the spill array. It waits once, at its end.
// The number of passes leaves no trace in the block.
#include "layouts/hashed/hashed.hpp"

#include <optional>

#include <keylink/device/lookup.hpp>

#include "arrays/stored.hpp"
#include "layouts/hashed/dense.hpp"
#include "layouts/hashed/hashed_lines.hpp"
#include "layouts/hashed/hashed_passes.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// One attempt to fill an allocated block.
class Attempt {
 public:
  /// `keys` are the caller's, for which those of `input` stand.
  Attempt(Context& context, const Items& keys, const HashedKeys& input, const HashedPlan& plan,
          const device::Hashed& table, const Header& header)
      : context_(context),
        keys_(keys),
        input_(input),
        table_(table),
        header_(header),
        passes_(context, input, table),
        lines_(context, plan, table) {}

  /// Returns the header that the block now has, or nothing if another seed is needed. Throws on a
  /// duplicate.
  std::optional<Header> run() {
    for (u64 pass = 0; pass < passes_.count(); ++pass) {
      context_.report(table_.common.count * pass / passes_.count(), table_.common.count);
      if (!run_pass(pass)) return std::nullopt;
    }
    return header_;
  }

 private:
  bool run_pass(u64 pass) {
    const u64 found = passes_.load(pass);
    const u64 count = std::min(found, passes_.room());
    const auto write_lines = [&](u32 sorted_bits) {
      sort(context_, passes_.pairs(), count, 32 - sorted_bits, passes_.bits());
      context_.poll();
      return lines_.write({passes_.records(), u32(count), sorted_bits, passes_.pairs().spare_keys,
                           passes_.pairs().spare_values, passes_.first_bucket(pass) / 2,
                           passes_.first_bucket(pass + 1) / 2},
                          header_);
    };
    LineWriter::Outcome outcome =
        write_lines(std::min(passes_.bits() + LineWriter::bits_to_sort(count), 32U));
    if (outcome.needs_sorting) outcome = write_lines(32);
    if (outcome.suspect != kNone) fail_if_duplicate(outcome.suspect);
    return outcome.is_written && found == count;
  }

  /// Throws if the record's key is there twice.
  void fail_if_duplicate(u64 record) {
    const Records records = passes_.records();
    u32 high = context_.read(records.high + record);
    std::vector<u32> rest =
        context_.read(records.rest + record * records.rest_words, records.rest_words);
    Records local = records;
    local.high = &high;
    local.rest = rest.data();
    const u64 first = input_.find(context_, local.hash(0), 0);
    const u64 second = first == kNone ? kNone : input_.find(context_, local.hash(0), first + 1);
    if (second == kNone) return;
    const std::string key = fetch_item(context_, input_.keys, first);
    if (key != fetch_item(context_, input_.keys, second)) return;
    // Stored rows have had their padding cleared, and distances are not what the caller gave.
    fail_on_duplicate(input_.key_bits == 0 && keys_.source == nullptr
                          ? text_of(input_.keys, key)
                          : text_of(keys_, fetch_item(context_, keys_, first)),
                      first, second);
  }

  Context& context_;
  const Items keys_;
  const HashedKeys input_;
  const device::Hashed table_;
  Header header_;
  HashedPasses passes_;
  LineWriter lines_;
};

/// What a hashed table will store, apart from its sizes.
struct Design {
  device::LayoutId layout;
  u32 flags;
  bool stores_keys;
  HashedNeeds needs;

  Design(device::LayoutId layout, u32 flags, u32 hash_bits, bool confirms, const Items& keys,
         const Items& values)
      : layout(layout), flags(flags), stores_keys(confirms) {
    if (values.bytes != 0 && values.bytes <= 8 && !confirms) this->flags |= device::kInlineValues;
    const u32 position_bits = bit_width(std::max<u64>(keys.count, 2) - 1);
    needs = {keys.count, hash_bits, has_inline_values() ? 8 * values.bytes : position_bits,
             confirms, false};
  }

  bool has_inline_values() const { return (flags & device::kInlineValues) != 0; }

  /// Of the whole table, with `slot_bytes` for its buckets and its spill array.
  u64 bytes(u64 slot_bytes, const Items& keys, const Items& values) const {
    if (slot_bytes == kNone) return kNone;
    return slot_bytes +
           keys.count * ((stores_keys ? device::stored_key_bytes(keys.bytes) : 0) +
                         (has_inline_values() ? 0 : device::stored_value_bytes(values.bytes)));
  }
};

Design hashed_design(const keylink_options& options, const Items& keys, const Items& values,
                     bool user_hashed) {
  const device::LayoutId layout =
      user_hashed ? device::kHashedByUser : layout_for(keys.type, KEYLINK_ENCODING_HASHED);
  const bool rows = layout == device::kHashedRows;
  const bool masked = rows && options.row_mask != nullptr;
  const bool confirms =
      user_hashed || masked || (rows && (options.assume_present == 0 || options.keep_keys != 0));
  Design design(layout, masked ? u32{device::kMaskedRows} : 0,
                layout == device::kHashed32 ? 32 : 64, confirms, keys, values);
  design.stores_keys |= options.keep_keys != 0;
  design.needs.fingerprint_will_do |= options.assume_present != 0;
  return design;
}

Design packed_design(const Distances& keys, const Items& values) {
  Design design(layout_for(keys.keys().type, KEYLINK_ENCODING_PACKED), keys.flags(),
                keys.span().bits(), false, keys.keys(), values);
  design.needs.is_packed = true;
  return design;
}

/// The hash is of the `distances` or of the `user_hashes` if there are any, and else of the keys.
keylink_table build_as(Context& context, const Design& design, const Items& keys,
                       const Attachments& attached, const Distances* distances,
                       const Items& user_hashes) {
  const Items& values = attached.values;
  for (u32 number = 0; number < kHashedAttempts; ++number) {
    const HashedPlan plan = plan_hashed(design.needs, number);
    BlockWriter block(context,
                      {keys.count, keys.type, values.type, design.flags, attached.appendix},
                      design.layout, u64{plan.buckets} * 32);
    const u64 spill = block.reserve(plan.spill_entries * 16);
    device::Packed table = distances != nullptr ? distances->reserve(block) : device::Packed{};
    if (design.stores_keys) block.reserve_keys();
    if (!design.has_inline_values()) block.reserve_values();
    block.allocate();
    table.table = {block.common(),   plan.seed,    spill,      0,
                   plan.spill_homes, plan.buckets, plan.slots, design.needs.payload_bits};
    store_keys(context, block.common(), keys);
    store_values(context, block.common(), values);

    const Items hashed = distances != nullptr     ? distances->store(context, table)
                         : user_hashes.bytes != 0 ? user_hashes
                         : design.stores_keys     ? stored_keys(context, block.common(), keys.type)
                                                  : keys;
    const HashedKeys input{hashed, design.has_inline_values() ? values : Items{}, design.layout,
                           table.key_bits, plan.seed};
    if (const auto header =
            Attempt(context, keys, input, plan, table.table, block.sealed(table)).run())
      return block.release(*header);
  }
  fail(KEYLINK_INVALID_ARGUMENT,
       "too many keys share a hash to sort them within scratch_bytes; raise it, or improve the "
       "hash");
}

}  // namespace

keylink_table build_hashed(Context& context, const Items& keys, const Attachments& attached,
                           const Items& user_hashes) {
  const Design design =
      hashed_design(context.options(), keys, attached.values, user_hashes.bytes != 0);
  return build_as(context, design, keys, attached, nullptr, user_hashes);
}

keylink_table build_packed(Context& context, const Distances& keys, const Attachments& attached) {
  const Design design = packed_design(keys, attached.values);
  if (dense_bytes(keys, attached.values) < slot_bytes(design.needs))
    return build_dense(context, keys, attached);
  return build_as(context, design, keys.keys(), attached, &keys, {});
}

u64 hashed_bytes(const keylink_options& options, const Items& keys, const Items& values) {
  const Design design = hashed_design(options, keys, values, false);
  return design.bytes(slot_bytes(design.needs), keys, values);
}

u64 packed_bytes(const Distances& keys, const Items& values) {
  const Design design = packed_design(keys, values);
  const u64 least = std::min(dense_bytes(keys, values), slot_bytes(design.needs));
  return least == kNone ? kNone : design.bytes(least, keys.keys(), values) + keys.stored_bytes();
}

}  // namespace keylink::host
