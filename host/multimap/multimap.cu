// Builds a multimap: groups the pairs by key, maps each distinct key to its run, and appends the
// items.
#include "multimap/multimap.hpp"

#include "arrays/group.hpp"
#include "arrays/stored.hpp"
#include "immutable/build.hpp"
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

/// Lists where each group begins in the order, and returns how many there are.
u64 find_heads(Context& context, const Groups& groups, u64 count, u64* heads) {
  const u64* labels = groups.sorted.pairs().keys;
  const auto rank_buffer = context.scratch<u64>(count);
  u64* ranks = rank_buffer.get();
  for_each(context, count,
           [=] KEYLINK_LAMBDA(u64 j) { ranks[j] = j == 0 || labels[j] != labels[j - 1]; });
  const u64 distinct = running_sum(context, ranks, count);
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 j) {
    if (j == 0 || labels[j] != labels[j - 1]) heads[ranks[j] - 1] = j;
  });
  return distinct;
}

/// The frozen map from each distinct key to its run.
keylink_table map_runs(Context& context, const Items& keys, const Groups& groups, u32 first_bits) {
  const u64 count = keys.count;
  const auto head_buffer = context.scratch<u64>(count);
  const u64* heads = head_buffer.get();
  const u64 distinct = find_heads(context, groups, count, head_buffer.get());
  const auto key_buffer = context.scratch<char>(distinct * keys.bytes);
  const auto run_buffer = context.scratch<u64>(distinct);
  const Items distinct_keys(key_buffer.get(), distinct, keys.type, context.device());
  const u64* order = groups.order();
  u64* runs = run_buffer.get();
  const u64 too_long = find_first(context, distinct, [=] KEYLINK_LAMBDA(u64 i) {
    const u64 length = (i + 1 < distinct ? heads[i + 1] : count) - heads[i];
    runs[i] = device::Run{heads[i], length}.pack(first_bits);
    distinct_keys.set_bytes(i, 0, keys.at(order[heads[i]]), keys.bytes, keys.alignment);
    return device::Run::unpack(runs[i], first_bits).count != length;
  });
  if (too_long != kNone) {
    fail(KEYLINK_INVALID_ARGUMENT, "among ", count, " pairs, no key may have 2^", 64 - first_bits,
         " values or more");
  }
  return build(context, distinct_keys, Items(runs, distinct, dtype_of<u64>(), context.device()));
}

keylink_table build_from_pairs(Context& context, const Items& keys, const Items& values) {
  const Groups groups = group(context, keys);
  const u32 first_bits = std::max(bit_width(keys.count), 1U);
  keylink_table map = map_runs(context, keys, groups, first_bits);

  device::MultiMap runs{device::read_view<device::Hashed>(map.header.view), map.header.bytes,
                        keys.count, values.bytes, first_bits};
  runs.map.common.flags |= device::kMultiValues;
  Header header = map.header;
  header.kind = KEYLINK_MULTI_MAP;
  header.value_type = values.type;
  header.bytes += round_up(keys.count * values.bytes, kArrayAlignment);
  header.seal(runs);

  keylink_table table = allocate_table(context, header);
  context.fill(table.block + header.bytes - kArrayAlignment, 0, kArrayAlignment);
  context.copy(table.block, table.device, map.block, map.device, map.header.bytes);
  gather_items(context, values, groups.order(), items_of(table));
  context.copy(table.block, table.device, &header, Device::cpu(), sizeof header);
  free_after(std::move(map.owned), context.stream());
  return table;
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
    const LocalItems local_keys(context, keys, true);
    const LocalItems local_values(context, values);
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
