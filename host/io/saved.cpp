#include "io/saved.hpp"

#include <vector>

#include "io/validate.hpp"
#include "table/checks.hpp"

namespace keylink::host {
namespace {

constexpr u64 kWindowBytes = u64{1} << 25;

/// Calls `visit(host, offset, bytes)` on each window of a block from `first` on. `host` is the
/// block's own memory on the CPU, and a staging buffer for a GPU.
template <class Visit>
void for_each_window(Context& context, const keylink_table& table, u64 first, const Visit& visit) {
  const u64 total = table.header.bytes;
  std::vector<char> staging(context.on_gpu() ? std::min(kWindowBytes, total) : 0);
  for (u64 offset = first; offset < total; offset += kWindowBytes) {
    context.report(offset, total);
    visit(context.on_gpu() ? staging.data() : table.block + offset, offset,
          std::min(kWindowBytes, total - offset));
  }
  context.report(total, total);
}

void check_not_truncated(u64 bytes, u64 needed) {
  if (bytes < needed) {
    fail(KEYLINK_BAD_TABLE, "the table is truncated: it has ", bytes, " of its ", needed, " bytes");
  }
}

}  // namespace

void save(Context& context, const keylink_table& table,
          const std::function<void(const void*, u64)>& write) {
  u64 sum = 0;
  for_each_window(context, table, 0, [&](char* host, u64 offset, u64 bytes) {
    if (context.on_gpu())
      context.copy(host, Device::cpu(), table.block + offset, table.device, bytes);
    sum += checksum(host, bytes, offset / 8);
    write(host, bytes);
  });
  write(&sum, sizeof sum);
}

keylink_table load(Context& context, u64 bytes, const std::function<void(void*, u64)>& read) {
  char start[sizeof(Header)];
  read(start, std::min(bytes, u64{sizeof start}));
  const Header header = read_header(start, bytes, context.options().format);
  check_not_truncated(bytes, saved_bytes(header));
  if (bytes > saved_bytes(header)) {
    fail(KEYLINK_BAD_TABLE, "the table is damaged: ", bytes - saved_bytes(header),
         " bytes follow its end");
  }
  keylink_table table = allocate_table(context, header);
  context.copy(table.block, table.device, &header, Device::cpu(), sizeof header);
  u64 sum = checksum(&header, sizeof header);
  for_each_window(context, table, sizeof header, [&](char* host, u64 offset, u64 length) {
    read(host, length);
    sum += checksum(host, length, offset / 8);
    if (context.on_gpu())
      context.copy(table.block + offset, table.device, host, Device::cpu(), length);
  });
  u64 expected = 0;
  read(&expected, sizeof expected);
  if (sum != expected) fail_as_damaged("its checksum does not match");
  check_arrays(context, table);
  return table;
}

keylink_table borrow(Context& context, const void* block, u64 bytes) {
  if (reinterpret_cast<u64>(block) % kArrayAlignment != 0) {
    fail(KEYLINK_INVALID_ARGUMENT, "the block is not aligned to ", kArrayAlignment, " bytes");
  }
  const auto start =
      context.read(static_cast<const char*>(block), std::min(bytes, u64{sizeof(Header)}));
  keylink_table table{read_header(start.data(), bytes, context.options().format),
                      context.device(),
                      static_cast<char*>(const_cast<void*>(block)),
                      {}};
  table.growth.factor = 0;
  check_not_truncated(bytes, table.header.bytes);
  check_arrays(context, table);
  return table;
}

}  // namespace keylink::host
