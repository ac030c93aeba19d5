// The functions of keylink.h. They check their arguments and hand over; the work is elsewhere.
#include <keylink/device/multimap.hpp>

#include "c_api/info.hpp"
#include "c_api/single_key.hpp"
#include "distinct/distinct.hpp"
#include "immutable/build.hpp"
#include "immutable/bulk.hpp"
#include "immutable/chunked.hpp"
#include "io/files.hpp"
#include "io/saved.hpp"
#include "multimap/pair_list.hpp"
#include "mutable/slot_bulk.hpp"
#include "mutable/slot_scans.hpp"
#include "runtime/gpu.hpp"
#include "runtime/status.hpp"

using keylink::Device;
using namespace keylink::host;

namespace {

/// Runs a bulk lookup.
template <class Lookup>
keylink_status look_up(const keylink_table* table, const keylink_array* inputs, const char* what,
                       const keylink_array* outputs, const Lookup& run) {
  return guard([&] {
    const Items in = read_input(inputs, what);
    run(required(table, "the table"), in, read_output(outputs, in.count, "the results"));
  });
}

/// A context on the table's own device.
Context context_on_device_of(const keylink_table& table, const keylink_options* options) {
  keylink_options there = read_options(options);
  there.device = table.device;
  return {there, table.device};
}

}  // namespace

void keylink_set_interrupt(int32_t (*interrupted)(void* context), void* context) {
  set_interrupt(interrupted, context);
}

keylink_status keylink_gpu_count(int32_t* count) {
  return guard([&] { required(count, "count") = count_gpus(); });
}

keylink_status keylink_locate(const void* pointer, keylink_device* device) {
  return guard([&] { required(device, "device") = locate(pointer); });
}

keylink_status keylink_build(const keylink_array* keys, const keylink_array* values,
                             const keylink_options* options, keylink_table** table) {
  return create(table, [&] {
    const Items key_items = read_input(keys, "the keys");
    const Items value_items =
        values != nullptr ? read_per_key(values, key_items, "values") : Items{};
    Context context(read_options(options), key_items.device);
    check_keys(key_items, context.options());
    return build(context, key_items, {value_items});
  });
}

keylink_status keylink_factorize(const keylink_array* keys, const keylink_array* codes,
                                 const keylink_options* options, keylink_table** table) {
  return create(table, [&] {
    const Items key_items = read_input(keys, "the keys");
    const Items code_items = read_output(codes, key_items.count, "the codes");
    const keylink_options checked = read_options(options);
    check_keys(key_items, checked);
    check_position_type(code_items.type, 0, "the codes");
    return factorize(checked, key_items, code_items);
  });
}

keylink_status keylink_unique(const keylink_array* keys, int32_t sorted,
                              const keylink_array* distinct, const keylink_array* inverse,
                              const keylink_array* counts, const keylink_options* options,
                              int64_t* count) {
  return guard([&] {
    const Items key_items = read_input(keys, "the keys");
    const UniqueOutputs outputs{
        read_buffer(&required(distinct, "distinct"), "the distinct keys"),
        inverse != nullptr ? read_output(inverse, key_items.count, "the inverse's items") : Items{},
        read_buffer(counts, "the counts")};
    int64_t& result = required(count, "count");
    Context context(read_options(options), key_items.device);
    check_keys(key_items, context.options());
    result = int64_t(unique(context, key_items, sorted != 0, outputs));
  });
}

void keylink_destroy(keylink_table* table) { delete table; }

keylink_status keylink_builder_create(keylink_dtype key_type, const keylink_options* options,
                                      keylink_builder** builder) {
  return guard([&] {
    keylink_builder*& result = required(builder, "the pointer for the new builder");
    result = new keylink_builder(key_type, read_options(options));
  });
}

keylink_status keylink_builder_add(keylink_builder* builder, const keylink_array* keys) {
  return guard([&] { required(builder, "the builder").add(read_input(keys, "the keys")); });
}

keylink_status keylink_builder_add_where(keylink_builder* builder, const keylink_array* keys,
                                         const keylink_array* mask) {
  return guard([&] {
    const Items chunk = read_input(keys, "the keys");
    required(builder, "the builder").add_where(chunk, read_per_key(mask, chunk, "mask items"));
  });
}

keylink_status keylink_builder_finish(keylink_builder* builder, keylink_table** table) {
  return create(table, [&] { return required(builder, "the builder").finish(); });
}

void keylink_builder_destroy(keylink_builder* builder) { delete builder; }

keylink_status keylink_get_info(const keylink_table* table, keylink_info* info) {
  return guard([&] { write_sized(describe(required(table, "the table")), info, "info"); });
}

keylink_status keylink_size(const keylink_table* table, int64_t* size, void* stream) {
  return guard([&] {
    const Header& header = required(table, "the table").header;
    int64_t& result = required(size, "size");
    if (header.kind == KEYLINK_DISTINCT_COUNTER) fail_on_kind(*table, "a table of keys");
    if (!is_immutable(header)) {
      Context context = context_of(*table, stream);
      result = i64(is_mutable(header) ? count_keys(context, slots_of(*table))
                                      : count_inserts(context, *table).inserts);
    } else {
      const bool multi = header.kind == KEYLINK_MULTI_MAP;
      result =
          i64(multi ? table->view<keylink::device::MultiMap>().item_count : header.common().count);
    }
  });
}

keylink_status keylink_get_view(const keylink_table* table, keylink_view* view) {
  return guard([&] { required(view, "view") = required(table, "the table").view(); });
}

keylink_status keylink_find(const keylink_table* table, const keylink_array* queries,
                            const keylink_array* positions, void* stream) {
  return keylink_find_offset(table, queries, 0, positions, stream);
}

keylink_status keylink_find_offset(const keylink_table* table, const keylink_array* queries,
                                   int64_t offset, const keylink_array* positions, void* stream) {
  if (SingleLookup{table, queries, positions, stream}.find(offset)) return KEYLINK_OK;
  return look_up(table, queries, "the queries", positions,
                 [&](const auto&... arguments) { find(arguments..., offset, stream); });
}

keylink_status keylink_lower_bound(const keylink_table* table, const keylink_array* queries,
                                   int64_t offset, const keylink_array* positions, void* stream) {
  return look_up(table, queries, "the queries", positions,
                 [&](const auto&... arguments) { lower_bound(arguments..., offset, stream); });
}

keylink_status keylink_contains(const keylink_table* table, const keylink_array* queries,
                                const keylink_array* found, void* stream) {
  if (SingleLookup{table, queries, found, stream}.contains()) return KEYLINK_OK;
  return look_up(table, queries, "the queries", found,
                 [&](const keylink_table& any, const Items& in, const Items& out) {
                   if (!is_mutable(any.header)) return contains(any, in, out, stream);
                   lookup(any, {in, {}, {}, out, {}}, nullptr, stream);
                 });
}

keylink_status keylink_get(const keylink_table* table, const keylink_array* queries,
                           const void* fallback, const keylink_array* values, void* stream) {
  if (SingleLookup{table, queries, values, stream}.get(fallback)) return KEYLINK_OK;
  return look_up(
      table, queries, "the queries", values,
      [&](const keylink_table& map, const Items& in, const Items& out) {
        if (!is_mutable(map.header)) return get(map, in, fallback, out, stream);
        const u64 zeros = 0;
        lookup(map, {in, {}, {}, {}, out}, fallback != nullptr ? fallback : &zeros, stream);
      });
}

keylink_status keylink_key_at(const keylink_table* table, const keylink_array* positions,
                              const keylink_array* keys, void* stream) {
  if (SingleLookup{table, positions, keys, stream}.key_at()) return KEYLINK_OK;
  return look_up(table, positions, "the positions", keys,
                 [&](const auto&... arguments) { key_at(arguments..., stream); });
}

keylink_status keylink_keys_from(const keylink_table* table, int64_t first,
                                 const keylink_array* keys, void* stream) {
  return guard([&] {
    keys_from(required(table, "the table"), first,
              read_buffer(&required(keys, "the keys"), "the keys"), stream);
  });
}

keylink_status keylink_copy(const keylink_table* table, const keylink_options* options,
                            keylink_table** copy) {
  return create(copy, [&] {
    const keylink_table& from = required(table, "the table");
    Context context(read_options(options), from.device);
    keylink_table to = allocate_table(context, from.header);
    to.growth = from.growth;
    context.copy(to.block, to.device, from.block, from.device, from.header.bytes);
    context.wait();
    return to;
  });
}

keylink_status keylink_save(const keylink_table* table, const char* path,
                            const keylink_options* options) {
  return guard([&] {
    Context context = context_on_device_of(required(table, "the table"), options);
    ReplacementFile file(&required(path, "the path"));
    save(context, *table, [&](const void* data, u64 bytes) { file.write(data, bytes); });
    file.commit([&] { context.poll(); });
  });
}

keylink_status keylink_save_buffer(const keylink_table* table, void* buffer, size_t bytes,
                                   const keylink_options* options) {
  return guard([&] {
    Context context = context_on_device_of(required(table, "the table"), options);
    char* next = &required(static_cast<char*>(buffer), "the buffer");
    if (bytes < saved_bytes(table->header)) {
      fail(KEYLINK_INVALID_ARGUMENT, "the buffer has ", bytes, " bytes, but the saved table needs ",
           saved_bytes(table->header));
    }
    save(context, *table, [&](const void* data, u64 length) {
      next = std::copy_n(static_cast<const char*>(data), length, next);
    });
  });
}

keylink_status keylink_load(const char* path, const keylink_options* options,
                            keylink_table** table) {
  return create(table, [&] {
    Context context(read_options(options), Device::cpu());
    InputFile file(&required(path, "the path"));
    try {
      return load(context, file.size(), [&](void* to, u64 bytes) { file.read(to, bytes); });
    } catch (const keylink::Error& error) {
      if (error.status() != KEYLINK_BAD_TABLE) throw;
      fail(KEYLINK_BAD_TABLE, path, ": ", error.what());
    }
  });
}

keylink_status keylink_load_buffer(const void* buffer, size_t bytes, const keylink_options* options,
                                   keylink_table** table) {
  return create(table, [&] {
    Context context(read_options(options), Device::cpu());
    const auto* next = static_cast<const char*>(buffer);
    if (bytes != 0) required(next, "the buffer");
    return load(context, bytes, [&](void* to, u64 length) {
      std::copy_n(next, length, static_cast<char*>(to));
      next += length;
    });
  });
}

keylink_status keylink_borrow(const void* block, size_t bytes, const keylink_options* options,
                              keylink_table** table) {
  return create(table, [&] {
    Context context(read_options(options), Device::cpu());
    return borrow(context, &required(static_cast<const char*>(block), "the block"), bytes);
  });
}

keylink_status keylink_disown(keylink_table* table) {
  return guard([&] {
    if (!required(table, "the table").owned ||
        table->owned.get_deleter().allocator.allocate == nullptr) {
      fail(KEYLINK_INVALID_ARGUMENT, "the table's block did not come from a caller's allocator");
    }
    static_cast<void>(table->owned.release());
    table->allocator = {};
  });
}

keylink_status keylink_set_allocator(keylink_table* table, const keylink_allocator* allocator) {
  return guard([&] {
    const keylink_allocator chosen = allocator != nullptr ? *allocator : keylink_allocator{};
    check_allocator(chosen);
    required(table, "the table").allocator = chosen;
  });
}

keylink_status keylink_allocate(size_t bytes, keylink_device device, void* stream, void** pointer) {
  return guard([&] {
    void*& result = required(pointer, "the pointer for the memory");
    check_device(device, "the memory");
    const Context context(device, stream);
    Memory memory = context.allocate(bytes, KEYLINK_FOR_BLOCK);
    context.wait();
    result = memory.release();
  });
}

void keylink_free(void* pointer, keylink_device device) {
  if (pointer != nullptr) Allocation{{}, device, nullptr, 0, KEYLINK_FOR_BLOCK}(pointer);
}

keylink_status keylink_copy_array(const keylink_array* from, const keylink_array* to,
                                  void* stream) {
  return guard([&] {
    Items source = read_input(from, "the items to copy");
    const Items target = read_output(to, source.count, "the copies");
    if (!keylink::compatible(source.type, target.type)) {
      fail(KEYLINK_TYPE_ERROR, "cannot copy ", keylink::type_name(source.type), " to ",
           keylink::type_name(target.type));
    }
    Context context(source.device.is_cuda() ? source.device : target.device, stream);
    Buffer<char> source_copy;
    if (may_overwrite(target, source, false)) source_copy = move_to_scratch(context, source);
    copy_items(context, source, target);
    context.wait();
  });
}

keylink_status keylink_synchronize(keylink_device device, void* stream) {
  return guard([&] { Context(device, stream).wait(); });
}
