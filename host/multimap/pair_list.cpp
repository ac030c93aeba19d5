#include "multimap/pair_list.hpp"

#include "multimap/multimap.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

using device::PairList;

PairList list_of(const keylink_table& table) {
  if (table.header.kind != KEYLINK_MULTI_MAP_BUILDER) fail_on_kind(table, "a MultiMapBuilder");
  return table.view<PairList>();
}

}  // namespace

Header pair_list_header(keylink_dtype key_type, keylink_dtype value_type, i64 capacity) {
  check_key_type(key_type, "the keys");
  check_type(value_type, "the values");
  if (u64(capacity) > kMaxKeys)
    fail(KEYLINK_INVALID_ARGUMENT, "the capacity is ", capacity, "; the range is 0 to ", kMaxKeys);
  const auto array_bytes = [&](keylink_dtype type) {
    return round_up(u64(capacity) * item_bytes(type), kArrayAlignment);
  };
  const u64 keys = sizeof(Header) + round_up(sizeof(PairList::Counts), kArrayAlignment);
  const PairList list{{0, device::kPairList, flags_of(key_type), u64(capacity),
                       u32(item_bytes(key_type)), u32(item_bytes(value_type)), keys,
                       keys + array_bytes(key_type)}};
  Header header{};
  header.kind = KEYLINK_MULTI_MAP_BUILDER;
  header.bytes = list.common.values + array_bytes(value_type);
  header.key_type = native(key_type);
  header.value_type = native(value_type);
  header.seal(list);
  return header;
}

void clear_pair_list(const Context& context, const keylink_table& table) {
  context.fill(reinterpret_cast<void*>(list_of(table).counts_address()), 0,
               sizeof(PairList::Counts));
}

PairList::Counts count_inserts(Context& context, const keylink_table& table) {
  return context.read(reinterpret_cast<const PairList::Counts*>(list_of(table).counts_address()));
}

keylink_table finish_pair_list(const keylink_options& options, const keylink_table& table,
                               const keylink_table* base) {
  const device::Common list = list_of(table).common;
  Context context(options, table.device);
  const auto [inserts, unfit] = count_inserts(context.on(table.device), table);
  if (unfit != 0) {
    fail(KEYLINK_OUT_OF_RANGE, "the builder refused ", unfit, " pairs, whose keys do not fit ",
         type_name(table.header.key_type));
  }
  if (inserts > list.count) {
    fail(KEYLINK_FULL, "the builder is full: it was given ", inserts,
         " pairs, but its capacity is ", list.count);
  }
  const Header& header = table.header;
  return build_multimap(options, base,
                        {table.block + list.keys, inserts, header.key_type, table.device},
                        {table.block + list.values, inserts, header.value_type, table.device});
}

}  // namespace keylink::host
