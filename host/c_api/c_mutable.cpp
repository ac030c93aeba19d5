// The functions of mutable.h and counter.h.
#include <keylink/counter.h>

#include "c_api/single_key.hpp"
#include "counter/counter.hpp"
#include "distinct/encode.hpp"
#include "multimap/pair_list.hpp"
#include "mutable/slot_bulk.hpp"
#include "mutable/slot_export.hpp"
#include "mutable/slot_growth.hpp"
#include "mutable/slot_scans.hpp"
#include "runtime/status.hpp"

using keylink::Device;
using keylink::Op;
using namespace keylink::host;

namespace {

/// Runs `call(table, context)`.
template <class Table, class Call>
keylink_status with_context(Table* table, void* stream, const Call& call) {
  return guard([&] {
    Context context = context_of(required(table, "the table"), stream);
    call(*table, context);
  });
}

/// Runs `call(table, arrays, stream)`, unless `shortcut(table, batch)` has served the batch. With
/// `packs`, the results may have any length.
template <class Table, class Shortcut, class Call>
keylink_status with_batch(Table* table, const keylink_batch* batch, bool packs,
                          const Shortcut& shortcut, const Call& call) {
  return guard([&] {
    if (table != nullptr && batch != nullptr && batch->size == sizeof *batch &&
        shortcut(*table, *batch))
      return;
    const keylink_batch given = read_sized(&required(batch, "the batch"), "batch");
    Batch arrays{
        read_input(given.keys, "the keys"), {}, {}, {}, read_buffer(given.results, "the results")};
    const u64 count = arrays.keys.count;
    if (given.values != nullptr) arrays.values = read_per_key(given.values, arrays.keys, "values");
    if (given.mask != nullptr) arrays.mask = read_per_key(given.mask, arrays.keys, "mask items");
    if (given.outcomes != nullptr)
      arrays.outcomes = read_output(given.outcomes, count, "the outcomes");
    if (given.results != nullptr && !packs) read_output(given.results, count, "the results");
    call(required(table, "the table"), arrays, given.stream);
  });
}

}  // namespace

keylink_status keylink_create(keylink_dtype key_type, keylink_dtype value_type, int64_t capacity,
                              const keylink_options* options, keylink_table** table) {
  return create(table, [&] {
    Context context(read_options(options), Device::cpu());
    const std::int32_t format = context.options().format;
    const auto spec = MutableSpec::from(in_format(key_type, format), in_format(value_type, format),
                                        context.options());
    return create_slots(context, spec.header(capacity));
  });
}

keylink_status keylink_set_growth(keylink_table* table, double factor, int64_t limit) {
  return guard([&] {
    slots_of(required(table, "the table"));
    if (!(factor == 0 || (factor > 1 && factor < 1e9)) || limit < 0) {
      fail(KEYLINK_INVALID_ARGUMENT, "the growth factor is ", factor, " and the limit ", limit,
           "; the factor must be 0 or between 1 and 1e9, and the limit not negative");
    }
    table->growth = {factor, limit == 0 ? kNone : u64(limit)};
  });
}

keylink_status keylink_view_over(void* memory, keylink_dtype key_type, keylink_dtype value_type,
                                 int64_t capacity, const keylink_options* options,
                                 keylink_view* view, size_t* bytes) {
  return guard([&] {
    const Header header =
        MutableSpec::from(key_type, value_type, read_options(options)).header(capacity);
    if (reinterpret_cast<u64>(memory) % 16 != 0)
      fail(KEYLINK_INVALID_ARGUMENT, "the memory is not aligned to 16 bytes");
    if (view != nullptr) *view = keylink::device::placed_at(header.view, memory);
    if (bytes != nullptr) *bytes = header.bytes - sizeof header;
  });
}

keylink_status keylink_update(keylink_table* table, int32_t op, const keylink_batch* batch) {
  const auto single_key = [&](keylink_table& into, const keylink_batch& one) {
    return update_single_key(into, Op(op), one);
  };
  return with_batch(table, batch, false, single_key,
                    [&](keylink_table& into, const Batch& arrays, void* stream) {
                      update(into, Op(op), arrays, stream);
                    });
}

keylink_status keylink_encode(keylink_table* table, const keylink_array* keys, int64_t limit,
                              const keylink_array* numbers, void* stream) {
  return guard([&] {
    const Items key_items = read_input(keys, "the keys");
    encode(required(table, "the table"), key_items, limit < 0 ? kNone : u64(limit),
           read_output(numbers, key_items.count, "the numbers"), stream);
  });
}

keylink_status keylink_get_next_number(const keylink_table* table, int64_t* number, void* stream) {
  return with_context(table, stream, [&](const keylink_table& of, Context& context) {
    required(number, "number") = int64_t(next_number(context, of));
  });
}

keylink_status keylink_set_next_number(keylink_table* table, int64_t number, void* stream) {
  return with_context(table, stream, [&](keylink_table& of, Context& context) {
    if (number < 0)
      fail(KEYLINK_INVALID_ARGUMENT, "the next number is ", number, "; it cannot be negative");
    set_next_number(context, of, u64(number));
  });
}

keylink_status keylink_erase(keylink_table* table, const keylink_batch* batch) {
  return with_batch(table, batch, false, &erase_single_key, &erase);
}

keylink_status keylink_lookup(const keylink_table* table, const keylink_batch* batch) {
  return with_batch(table, batch, false, &look_up_single_key,
                    [](const keylink_table& in, const Batch& arrays, void* stream) {
                      lookup(in, arrays, nullptr, stream);
                    });
}

keylink_status keylink_compact(const keylink_table* table, const keylink_batch* batch,
                               const keylink_array* positions, const keylink_array* count) {
  const auto no_shortcut = [](const auto&...) { return false; };
  return with_batch(table, batch, true, no_shortcut,
                    [&](const keylink_table& in, const Batch& arrays, void* stream) {
                      compact(in, arrays, read_buffer(positions, "the positions"),
                              read_buffer(&required(count, "count"), "the counts"), stream);
                    });
}

keylink_status keylink_items(const keylink_table* table, const keylink_array* keys,
                             const keylink_array* values, int64_t* count, void* stream) {
  return guard([&] {
    int64_t& result = required(count, "count");
    result = i64(export_items(required(table, "the table"), read_buffer(keys, "the keys"),
                              read_buffer(values, "the values"), stream));
  });
}

keylink_status keylink_clear(keylink_table* table, void* stream) {
  return with_context(table, stream, [](keylink_table& any, Context& context) {
    if (any.header.kind == KEYLINK_DISTINCT_COUNTER) return clear_counter(context, any);
    if (any.header.kind == KEYLINK_MULTI_MAP_BUILDER) return clear_pair_list(context, any);
    clear_slots(context, any);
  });
}

keylink_status keylink_was_full(const keylink_table* table, int32_t* was_full, void* stream) {
  return with_context(table, stream, [&](const keylink_table& any, Context& context) {
    const auto* never_full = reinterpret_cast<const u64*>(slots_of(any).never_full_address());
    required(was_full, "was_full") = int32_t(context.read(never_full) == 0);
  });
}

keylink_status keylink_reserve(keylink_table* table, int64_t capacity, void* stream) {
  return with_context(table, stream, [&](keylink_table& any, Context& context) {
    if (u64(capacity) > slots_of(any).common.count) rehash(context, any, capacity);
  });
}

keylink_status keylink_rehash(keylink_table* table, int64_t capacity, void* stream) {
  return with_context(table, stream, [&](keylink_table& any, Context& context) {
    rehash(context, any, capacity < 0 ? slots_of(any).common.count : u64(capacity));
  });
}

keylink_status keylink_get_statistics(const keylink_table* table, keylink_statistics* statistics,
                                      void* stream) {
  return with_context(table, stream, [&](const keylink_table& any, Context& context) {
    write_sized(statistics_of(context, slots_of(any)), statistics, "statistics");
  });
}

keylink_status keylink_merge(keylink_table* table, const keylink_table* from, int32_t op,
                             void* stream) {
  return with_context(table, stream, [&](keylink_table& into, Context& context) {
    const keylink_table& other = required(from, "the table to merge");
    if (into.header.kind == KEYLINK_DISTINCT_COUNTER) return merge_counters(context, into, other);
    merge_slots(into, other, Op(op), stream);
  });
}

keylink_status keylink_freeze(const keylink_table* table, const keylink_options* options,
                              keylink_table** frozen) {
  return create(frozen,
                [&] { return freeze(required(table, "the table"), read_options(options)); });
}

keylink_status keylink_counter_create(keylink_dtype key_type, int32_t precision,
                                      const keylink_options* options, keylink_table** table) {
  return create(table, [&] {
    Context context(read_options(options), Device::cpu());
    return create_counter(context, in_format(key_type, context.options().format), precision);
  });
}

keylink_status keylink_counter_add(keylink_table* table, const keylink_array* keys, void* stream) {
  if (count_single_key(table, keys, stream)) return KEYLINK_OK;
  return with_context(table, stream, [&](const keylink_table& counter, Context& context) {
    add_to_counter(context, counter, read_input(keys, "the keys"));
  });
}

keylink_status keylink_counter_estimate(const keylink_table* table, double* result, void* stream) {
  return with_context(table, stream, [&](const keylink_table& counter, Context& context) {
    required(result, "estimate") = estimate(context, counter);
  });
}
