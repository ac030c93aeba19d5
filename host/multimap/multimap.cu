// Builds a multimap: groups the pairs by key, maps each distinct key to its run, and appends the
// items.
#include "multimap/multimap.hpp"

#include "arrays/group.hpp"
#include "arrays/stored.hpp"
#include "immutable/build.hpp"
#include "immutable/inputs.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

Items items_of(const keylink_table& table) {
  const device::MultiMap runs = runs_of(table);
  return {table.block + runs.items, runs.item_count, table.header.value_type, table.device};
}

/// Writes the key of each of a multimap's items. Its runs are in the order of its stored keys.
void repeat_keys(Context& context, const keylink_table& table, const Items& to) {
  Context& worker = context.on(table.device);
  const device::MultiMap runs = runs_of(table);
  const Items keys = stored_keys(worker, runs.map.common, table.header.key_type);
  const auto end_buffer = worker.scratch<u64>(keys.count);
  const u64* ends = end_buffer.get();
  if (runs.map.common.layout == device::kHashedByUser) {
    // Confirmed rows keep their values by position, so no hash is needed.
    u64* counts = end_buffer.get();
    const keylink_view view = table.view();
    for_each(worker, keys.count, [=] KEYLINK_LAMBDA(u64 i) {
      counts[i] = runs.run(view, {true, i}).count;
    });
  } else {
    count_matches(table, keys, Items(ends, keys.count, kPositionType, table.device),
                  worker.stream());
  }
  if (running_sum(worker, end_buffer.get(), keys.count) != to.count) {
    fail(KEYLINK_BAD_TABLE, "the table is damaged: its runs do not add up to its items");
  }
  const LocalOutput local(worker, to, false);
  const Items out = local.items();
  for_each(worker, out.count, [=] KEYLINK_LAMBDA(u64 item) {
    const u64 key = first_where(0, keys.count, [&](u64 i) { return ends[i] > item; });
    out.set_bytes(item, 0, keys.at(key), keys.bytes, keys.alignment);
  });
  local.deliver(worker);
  worker.wait();
}

/// The values in the order of their groups, which make a multimap of the map of runs.
class GroupedValues final : public Appendix {
 public:
  GroupedValues(const Grouping& grouping, const Items& values, std::int32_t format)
      : grouping_(grouping), values_(values), format_(format) {}

  u32 first_bits() const { return std::max(bit_width(values_.count), 1U); }
  u64 bytes() const override { return values_.count * values_.bytes; }

  void write(Context& context, char* to) const override {
    const Items items(to, values_.count, values_.type, context.device());
    const Items& payloads = grouping_.groups().payloads;
    if (grouping_.has_carried()) return copy_items(context, payloads, items);
    gather_items(context, values_, payloads, items);
  }

  void amend(Header& header, u64 offset) const override {
    device::MultiMap runs{device::read_view<device::Hashed>(header.view), offset, values_.count,
                          values_.bytes, first_bits()};
    runs.map.common.flags |= device::kMultiValues;
    std::memcpy(&header.view, &runs, sizeof runs);
    header.kind = KEYLINK_MULTI_MAP;
    header.value_type = in_format(values_.type, format_);
  }

 private:
  const Grouping& grouping_;
  const Items values_;
  const std::int32_t format_;
};

/// Writes a group's key and run, and says whether the run is too long for its word.
struct WriteRun {
  Groups groups;
  Items keys;  // of no bytes if the groups have them
  Marks firsts;
  u32 first_bits;
  Items distinct;
  u64* runs;

  KEYLINK_FN bool operator()(u64 j) const {
    // These loads come before the test, so that a GPU's thread waits for memory once.
    const u64 key = groups.key(j);
    const u64 group = firsts.rank(j);
    if (!firsts.has(j)) return false;
    const u64 length = firsts.next(j) - j;
    if (keys.bytes == 0) {
      distinct.set_bits(group, key);
    } else {
      distinct.set_bytes(group, 0, keys.at(groups.payloads.bits(j)), keys.bytes, keys.alignment);
    }
    runs[group] = device::Run{j, length}.pack(first_bits);
    return length >> (64 - first_bits) != 0;
  }
};

keylink_table build_from_pairs(Context& context, const Items& keys, const Items& values) {
  // The block has signed keys in the order of their bits.
  Items bits = keys;
  if (is_integer(keys.type) && context.options().row_functions.hash == nullptr)
    bits.type.kind = KEYLINK_UINT;
  const Grouping grouping(context, bits, values);
  const GroupedValues items(grouping, values, context.options().format);

  const MarkBuffer firsts = grouping.mark_groups(context);
  const u64 count = firsts.count(context);
  const auto key_buffer = context.scratch<char>(count * keys.bytes);
  const auto runs = context.scratch<u64>(count);
  const Items distinct(key_buffer.get(), count, keys.type, context.device());
  const WriteRun write_run{grouping.groups(), grouping.has_keys() ? Items{} : keys,
                           firsts.marks(),    items.first_bits(),
                           distinct,          runs.get()};
  // Among fewer than 2^32 pairs every run fits its word, so there is nothing to wait for.
  if (items.first_bits() <= 32) {
    for_each(context, keys.count, write_run);
  } else if (find_first(context, keys.count, write_run) != kNone) {
    fail(KEYLINK_INVALID_ARGUMENT, "among ", keys.count, " pairs, no key may have 2^",
         64 - items.first_bits(), " values or more");
  }
  return build(context, distinct,
               {Items(runs.get(), count, dtype_of<u64>(), context.device()), &items});
}

}  // namespace

device::MultiMap runs_of(const keylink_table& table) {
  if (table.header.kind != KEYLINK_MULTI_MAP) fail_on_kind(table, "a MultiMap");
  return table.view<device::MultiMap>();
}

keylink_table build_multimap(keylink_options options, const keylink_table* base, const Items& keys,
                             const Items& values) {
  if (options.assume_present != 0 ||
      (options.layout != KEYLINK_LAYOUT_AUTO && options.layout != KEYLINK_LAYOUT_HASHED)) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "a MultiMap has the hashed layout, without assume_present");
  }
  options.layout = KEYLINK_LAYOUT_HASHED;
  options.keep_keys = 1;
  check_keys(keys, options);
  if (base == nullptr) {
    Context context(options, keys.device);
    const BuildInputs inputs(context, keys, values, false);
    const LocalItems local_keys(context, inputs.keys().items, true);
    const LocalItems local_values(context, inputs.values());
    return build_from_pairs(context, local_keys.items(), local_values.items());
  }

  const Items earlier = items_of(*base);
  const device::Common common = base->view<device::Common>();
  check_stored_key_type(*base, keys.type);
  check_value_type(*base, values.type, "the values");
  if ((common.layout == device::kHashedByUser) != (options.row_functions.hash != nullptr) ||
      (common.has(device::kMaskedRows) && options.row_mask == nullptr)) {
    fail(KEYLINK_INVALID_ARGUMENT,
         "a MultiMap is extended with the row mask and the row functions that built it");
  }
  Context context(options, base->device);
  const u64 count = earlier.count + keys.count;
  const auto key_buffer = context.scratch<char>(count * keys.bytes);
  const auto value_buffer = context.scratch<char>(count * values.bytes);
  const Items all_keys(key_buffer.get(), count, base->header.key_type, context.device());
  const Items all_values(value_buffer.get(), count, earlier.type, context.device());
  repeat_keys(context, *base, all_keys.slice(0, earlier.count));
  copy_items(context, earlier, all_values.slice(0, earlier.count));
  copy_items(context, keys, all_keys.slice(earlier.count, keys.count));
  copy_items(context, values, all_values.slice(earlier.count, keys.count));
  return build_from_pairs(context, all_keys, all_values);
}

}  // namespace keylink::host
