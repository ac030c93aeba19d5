#include "distinct/encode.hpp"

#include "distinct/first_appearances.hpp"
#include "mutable/slot_bulk.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// The table keeps the last number that it gave, which starts as all ones.
u64* last_number_of(const keylink_table& table) {
  checked_op(table, Op::number);
  return reinterpret_cast<u64*>(slots_of(table).last_id_address());
}

/// The numbers are below this. An unsigned type's largest stands for a key that has none.
u64 most_numbers(const keylink_table& table) {
  const keylink_dtype type = table.header.value_type;
  return device::ones(8 * type.bytes - u32(type.kind == KEYLINK_INT));
}

/// Copies the keys that the table lacks, and points `keys` at the copy.
Buffer<char> keep_absent(Context& context, const keylink_table& table, Items& keys) {
  const auto buffer = context.scratch<u8>(keys.count);
  u8* flags = buffer.get();
  Batch batch{keys, {}, {}, Items(flags, keys.count, dtype_of<u8>(), context.device()), {}};
  lookup(table, batch, nullptr, context.stream());
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { flags[i] ^= 1; });
  return keep_where(context, keys, batch.outcomes);
}

/// Inserts distinct keys that are absent, with the numbers from `first` on.
void insert_numbered(Context& context, keylink_table& table, const Items& keys, u64 first) {
  const keylink_dtype type = table.header.value_type;
  const auto number_buffer = context.scratch<char>(keys.count * type.bytes);
  const auto outcome_buffer = context.scratch<Status>(keys.count);
  const Items numbers(number_buffer.get(), keys.count, type, context.device());
  const Status* outcomes = outcome_buffer.get();
  for_each(context, keys.count, [=] KEYLINK_LAMBDA(u64 i) { numbers.set_bits(i, first + i); });
  // The count goes up first, so that an insert that fails halfway gives no number twice.
  set_next_number(context, table, first + keys.count);
  update(table, Op::insert,
         {keys, numbers, {}, Items(outcomes, keys.count, dtype_of<u8>(), context.device()), {}},
         context.stream());
  const auto is_refused = [=] KEYLINK_LAMBDA(u64 i) { return outcomes[i] == Status::full; };
  if (find_first(context, keys.count, is_refused) != kNone) {
    fail(KEYLINK_FULL, "the table is full at its capacity of ", slots_of(table).common.count,
         ", and may not grow; give encode a limit within that");
  }
}

}  // namespace

u64 next_number(Context& context, const keylink_table& table) {
  return context.read(last_number_of(table)) + 1;
}

void set_next_number(Context& context, keylink_table& table, u64 number) {
  u64* last = last_number_of(table);
  if (number > most_numbers(table)) {
    fail(KEYLINK_OUT_OF_RANGE, "the table's ", type_name(table.header.value_type),
         " values number at most ", most_numbers(table), " keys, from 0");
  }
  --number;
  context.copy(last, table.device, &number, Device::cpu(), sizeof number);
}

void encode(keylink_table& table, const Items& keys, u64 limit, const Items& numbers,
            void* stream) {
  const device::Mutable slots = slots_of(table);
  keylink_options options = read_options(nullptr);
  options.stream = stream;
  options.allocator = table.allocator;
  options.row_mask = is_row(table.header.key_type) ? &slots.mask : nullptr;
  Context context(options, table.device);
  u64 next = next_number(context, table);
  const LocalBatch local(context, table, {keys, {}, {}, {}, numbers});
  const Batch& batch = local.get();
  check_keys_fit(context, table, batch);

  const u64 window = window_for(context, keys.bytes);
  for (u64 first = 0; first < keys.count && next < limit; first += window) {
    Items absent = batch.keys.slice(first, window);
    const auto copy = keep_absent(context, table, absent);
    if (absent.count == 0) continue;
    FirstAppearances firsts(context, absent, estimate_distinct(context, absent));
    firsts.free_table();
    const LocalItems fresh(context, firsts.distinct(context).slice(0, limit - next));
    insert_numbered(context, table, fresh.items(), next);
    next += fresh.items().count;
  }
  const u64 no_number = kNone;
  lookup(table, batch, &no_number, stream);
  local.finish(context);
  context.wait();
}

}  // namespace keylink::host
