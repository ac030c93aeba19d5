#include "table/block.hpp"

#include <cstddef>
#include <cstring>

#include <keylink/device/lookup.hpp>

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

struct EncodingRow {
  std::int32_t encoding;
  std::int32_t layout;
  u32 format_version;
  device::LayoutId narrow, wide;  // for keys of 64 and of 128 bits
};

/// In the order of the encodings' numbers, and then their variants.
constexpr EncodingRow kEncodings[] = {
    {KEYLINK_ENCODING_HASHED, KEYLINK_LAYOUT_HASHED, 1, device::kHashed64, device::kHashedRows},
    {KEYLINK_ENCODING_TRIE, KEYLINK_LAYOUT_TRIE, 1, device::kTrie, device::kTrie128},
    {KEYLINK_ENCODING_SORTED, KEYLINK_LAYOUT_SORTED, 1, device::kSorted, device::kSorted128},
    {KEYLINK_ENCODING_SPARSE_TRIE, KEYLINK_LAYOUT_SORTED, 2, device::kSparseTrie,
     device::kSparseTrie128},
    {KEYLINK_ENCODING_RADIX_TREE, KEYLINK_LAYOUT_SORTED, 2, device::kRadixTree,
     device::kRadixTree128},
    {KEYLINK_ENCODING_PACKED, KEYLINK_LAYOUT_HASHED, 2, device::kPacked, device::kPacked128},
    {KEYLINK_ENCODING_DENSE, KEYLINK_LAYOUT_HASHED, 2, device::kDense, device::kDense128},
    {KEYLINK_ENCODING_TRIE, KEYLINK_LAYOUT_TRIE, 2, device::kLongTrie, device::kLongTrie128},
};

/// Every layout number that is not listed is of a hashed table.
const EncodingRow& row_of(const device::Common& table) {
  const u32 layout = table.layout & ~device::kPackedRows;
  for (const EncodingRow& row : kEncodings) {
    if (layout == row.narrow || layout == row.wide) return row;
  }
  return kEncodings[0];
}

}  // namespace

u64 checksum(const void* words, u64 bytes, u64 first_word) {
  const u64 count = bytes / 8;
  u64 sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count >= kLeastParallel)
  for (u64 i = 0; i < count; ++i) {
    u64 word = 0;
    std::memcpy(&word, static_cast<const char*>(words) + 8 * i, 8);
    sum += checksum_term(word, first_word + i);
  }
  return sum;
}

void Header::seal() {
  view.words[0] = kMagic;
  version = format_version_of(*this);
  update_checksum();
}

void fail_on_kind(const keylink_table& table, const char* wanted) {
  fail(KEYLINK_TYPE_ERROR, "this call needs ", wanted, ", but the table's kind is ",
       kind_name(std::int32_t(table.header.kind)));
}

void fail_on_user_hash() {
  fail(KEYLINK_TYPE_ERROR,
       "the table is under a user's hash, so only C++ code that has the hash can search it");
}

void check_query_type(const keylink_table& table, keylink_dtype queries) {
  const keylink_dtype keys = table.header.key_type;
  if (table.header.common().layout == device::kHashedByUser) fail_on_user_hash();
  check_key_type(queries, "the keys given");
  if (is_row(keys) ? !compatible(queries, keys) : !is_integer(queries)) {
    fail(KEYLINK_TYPE_ERROR, "the keys given are ", type_name(queries), ", but the table's are ",
         type_name(keys));
  }
}

void check_stored_key_type(const keylink_table& table, keylink_dtype type) {
  if (!compatible(type, table.header.key_type)) {
    fail(KEYLINK_TYPE_ERROR, "the array of keys has ", type_name(type), ", but the table has ",
         type_name(table.header.key_type));
  }
}

void check_value_type(const keylink_table& table, keylink_dtype type, const char* what) {
  if (table.header.value_type.bytes == 0) fail_on_kind(table, "a table with values");
  if (!compatible(type, table.header.value_type)) {
    fail(KEYLINK_TYPE_ERROR, what, " are ", type_name(type), ", but the table's values are ",
         type_name(table.header.value_type));
  }
}

std::int32_t encoding_of(const device::Common& table) { return row_of(table).encoding; }
std::int32_t layout_of(const device::Common& table) { return row_of(table).layout; }
u32 format_version_of(const Header& header) {
  const device::Common table = header.common();
  const bool is_new = table.has_packed_rows() || table.layout == device::kPairList ||
                      is_time(header.key_type) || is_time(header.value_type);
  return is_new ? 2 : row_of(table).format_version;
}

device::LayoutId layout_for(keylink_dtype key_type, std::int32_t encoding) {
  if (is_row(key_type)) return device::kHashedRows;
  const EncodingRow& row = kEncodings[encoding - 1];
  if (key_type.bytes == 16) return row.wide;
  return row.narrow == device::kHashed64 && key_type.bytes < 8 ? device::kHashed32 : row.narrow;
}

Header integer_header(const Header& header) {
  static_assert(offsetof(Header, columns) == device::kColumnsWordAt);
  Header inner = header;
  if (!header.common().has_packed_rows()) return inner;
  inner.view = device::integer_view(header.view);
  inner.key_type = dtype_of<u64>();
  return inner;
}

u32 flags_of(keylink_dtype key_type) {
  if (is_row(key_type)) return device::kRowKeys;
  return key_type.kind == KEYLINK_INT ? u32{device::kSignedKeys} : 0;
}

keylink_table allocate_table(const Context& context, const Header& header) {
  Memory memory = context.allocate(header.bytes, KEYLINK_FOR_BLOCK);
  auto* block = static_cast<char*>(memory.get());
  return {header, context.device(), block, std::move(memory), context.options().allocator};
}

keylink_table filled_table(Context& context, const Header& header, u8 byte) {
  keylink_table table = allocate_table(context, header);
  context.fill(table.block, byte, header.bytes);
  context.copy(table.block, table.device, &header, Device::cpu(), sizeof header);
  return table;
}

BlockWriter::BlockWriter(Context& context, const Contents& contents, device::LayoutId layout,
                         u64 main_bytes)
    : context_(context),
      overwritten_{{0, device::kHeaderBytes + main_bytes}},
      appendix_(contents.appendix) {
  common_.layout = layout;
  common_.flags = contents.flags | flags_of(contents.key_type);
  if (context.options().assume_present != 0) common_.flags |= device::kAssumePresent;
  common_.count = contents.count;
  common_.key_bytes = u32(item_bytes(contents.key_type));
  common_.value_bytes = u32(item_bytes(contents.value_type));

  header().kind = common_.value_bytes == 0 ? KEYLINK_INDEX : KEYLINK_FROZEN_MAP;
  header().bytes = round_up(overwritten_.front().end, kArrayAlignment);
  header().key_type = in_format(native(contents.key_type), context.options().format);
  header().value_type = in_format(native(contents.value_type), context.options().format);
}

u64 BlockWriter::reserve(u64 bytes) {
  const u64 offset = header().bytes;
  header().bytes += round_up(bytes, kArrayAlignment);
  return offset;
}

u64 BlockWriter::reserve_items(u64 count, u64 written, u64 stride) {
  // Zeroing a shorter array takes less time than the further launch that would skip it.
  constexpr u64 kLeastSkipped = 1 << 20;
  const u64 bytes = count * stride;
  const u64 offset = reserve(bytes);
  if (written == stride && bytes >= kLeastSkipped) overwritten_.push_back({offset, offset + bytes});
  return offset;
}

void BlockWriter::reserve_keys() {
  const u64 each = device::stored_key_bytes(common_.key_bytes);
  if (common_.has(device::kMaskedRows)) reserve(each);
  common_.keys = reserve_items(common_.count, common_.key_bytes, each);
}

void BlockWriter::reserve_values() {
  if (common_.value_bytes == 0) return;
  common_.values = reserve_items(common_.count, common_.value_bytes,
                                 device::stored_value_bytes(common_.value_bytes));
}

void BlockWriter::allocate() {
  if (appendix_ != nullptr) appendix_offset_ = reserve_items(appendix_->bytes(), 1, 1);
  table_ = allocate_table(context_, header());
  common_.address = reinterpret_cast<u64>(table_.block);
  for (std::size_t i = 0; i < overwritten_.size(); ++i) {
    const u64 next = i + 1 < overwritten_.size() ? overwritten_[i + 1].begin : header().bytes;
    context_.fill(table_.block + overwritten_[i].end, 0, next - overwritten_[i].end);
  }
  if (appendix_ != nullptr) appendix_->write(context_, table_.block + appendix_offset_);
}

keylink_table BlockWriter::release(const Header& header) {
  table_.header = header;
  return std::move(table_);
}

}  // namespace keylink::host
