#include "mutable/slot_export.hpp"

#include "arrays/order.hpp"
#include "immutable/build.hpp"
#include "mutable/slot_bulk.hpp"
#include "mutable/slot_growth.hpp"
#include "mutable/slot_scans.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// Room for a table's keys and values, on the context's device.
struct KeysAndValues {
  KeysAndValues(const Context& context, const Header& header, u64 count)
      : key_buffer(context.scratch<char>(count * item_bytes(header.key_type))),
        value_buffer(context.scratch<char>(count * item_bytes(header.value_type))),
        keys(key_buffer.get(), count, header.key_type, context.device()),
        values(value_buffer.get(), header.value_type.bytes == 0 ? 0 : count, header.value_type,
               context.device()) {}

  Buffer<char> key_buffer, value_buffer;
  Items keys, values;
};

KeysAndValues contents_of(Context& context, const keylink_table& table) {
  const device::Mutable slots = hashable_slots_of(table);
  KeysAndValues contents(context, table.header, count_keys(context, slots));
  write_items(context, slots, contents.keys, contents.values);
  return contents;
}

/// Integers ascend, and rows are ordered by their bits.
KeysAndValues sorted_contents_of(Context& context, const keylink_table& table) {
  const KeysAndValues contents = contents_of(context, table);
  const Items keys = contents.keys;
  const Items values = contents.values;
  const device::Mutable slots = slots_of(table);
  const u128 flip = flip_for(keys.type, false);
  PairBuffers<u64> buffers(context, keys.count, 2);
  for (u32 word = 0; word < divide_up(keys.bytes, 8); ++word) {
    const Pairs<u64> pairs = buffers.pairs();
    for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 j) {
      u64& i = reinterpret_cast<u64*>(pairs.values)[j];
      if (word == 0) i = j;
      const u128 bits =
          is_row(keys.type) ? slots.entry(keys.at(i), keys.bytes).key : keys.integer(i).bits ^ flip;
      pairs.keys[j] = word == 0 ? bits.low : bits.high;
    });
    sort(context, buffers.pairs(), keys.count);
  }
  KeysAndValues sorted(context, table.header, keys.count);
  const Items order(buffers.pairs().values, keys.count, dtype_of<u64>(), context.device());
  gather_items(context, keys, order, sorted.keys);
  gather_items(context, values, order, sorted.values);
  return sorted;
}

}  // namespace

u64 export_items(const keylink_table& table, const Items& keys, const Items& values, void* stream) {
  const device::Mutable slots = slots_of(table);
  if (keys.bytes != 0) check_stored_key_type(table, keys.type);
  if (values.bytes != 0) check_value_type(table, values.type, "the values");
  Context context = context_of(table, stream);
  const u64 count = count_keys(context, slots);
  check_room(keys, count, "the keys");
  check_room(values, count, "the values");
  const LocalOutput local_keys(context, keys.slice(0, count), false);
  const LocalOutput local_values(context, values.slice(0, count), false);
  write_items(context, slots, local_keys.items(), local_values.items());
  local_keys.deliver(context);
  local_values.deliver(context);
  context.wait();
  return count;
}

void merge_slots(keylink_table& table, const keylink_table& from, Op op, void* stream) {
  const Header& header = table.header;
  hashable_slots_of(table);
  hashable_slots_of(from);
  if (!compatible(header.key_type, from.header.key_type) ||
      !compatible(header.value_type, from.header.value_type)) {
    fail(KEYLINK_TYPE_ERROR, "cannot merge a table of ", type_name(from.header.key_type), " to ",
         type_name(from.header.value_type), " into one of ", type_name(header.key_type), " to ",
         type_name(header.value_type));
  }
  if (op == Op::number) fail(KEYLINK_INVALID_ARGUMENT, "numbering is no rule for a merge");
  op = checked_op(table, op);
  Context context = context_of(table, stream);
  Context& source = context.on(from.device);
  const KeysAndValues contents = contents_of(source, from);
  source.wait();
  // The keys are in slot order, which would crowd a smaller table.
  grow_for(context, table, contents.keys.count);
  const auto buffer = context.scratch<u8>(contents.keys.count);
  const u8* outcomes = buffer.get();
  update(table, op,
         {contents.keys,
          contents.values,
          {},
          Items(outcomes, contents.keys.count, dtype_of<u8>(), table.device),
          {}},
         stream);
  const u64 refused = sum_over(context, contents.keys.count, [=] KEYLINK_LAMBDA(u64 i) {
    return outcomes[i] == u8(Status::full);
  });
  if (refused != 0)
    fail(KEYLINK_FULL, "the table is full and may not grow: ", refused, " keys were not merged");
}

keylink_table freeze(const keylink_table& table, keylink_options options) {
  const device::Mutable slots = hashable_slots_of(table);
  options.row_mask = slots.mask != all_bits_of(table.header.key_type) ? &slots.mask : nullptr;
  options.row_functions = {};
  Context context(options, table.device);
  Context& source = context.on(table.device);
  const KeysAndValues contents = sorted_contents_of(source, table);
  source.wait();
  check_keys(contents.keys, options);
  return build(context, contents.keys, {contents.values});
}

}  // namespace keylink::host
