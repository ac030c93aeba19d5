// A table is one relocatable block: this header, then arrays at offsets. docs/format.md has the
// rest.
#pragma once

#include <keylink/device/descriptor.hpp>
#include <keylink/device/hash.hpp>

#include "arrays/items.hpp"

namespace keylink::host {

constexpr u64 kMagic = 0x4b4e494c59454b89;  // "\x89KEYLINK"
constexpr u64 kArrayAlignment = 64;

/// Any change within the word changes its term.
KEYLINK_FN u64 checksum_term(u64 word, u64 index) {
  return device::mix(word + device::mix(index + 1));
}

struct Header {
  keylink_view view;  // with the magic number in place of the address
  u32 version;
  u32 kind;
  u64 bytes;
  keylink_dtype key_type;
  keylink_dtype value_type;
  u64 spilled;                        // keys outside the main array
  u64 spill_reads;                    // the reads that finding each of them once adds
  u32 level_end[KEYLINK_MAX_LEVELS];  // of a trie, each in its own entries
  u64 columns;                        // of packed rows, as in device/columns.hpp
  u64 checksum;                       // of the words before it

  device::Common common() const { return device::read_view<device::Common>(view); }

  /// Takes the view from one of the structs in device/, and completes the header.
  template <class Layout>
  void seal(const Layout& layout) {
    device::copy_bytes(&view, &layout, sizeof layout);
    seal();
  }
  void seal();

  /// Reads one word at a time, as a GPU's thread can without local memory.
  KEYLINK_FN u64 computed_checksum() const {
    u64 sum = 0;
    for (u64 index = 0; index + 1 < sizeof(Header) / 8; ++index) {
      u64 word = 0;
      device::copy_bytes(&word, reinterpret_cast<const char*>(this) + 8 * index, 8);
      sum += checksum_term(word, index);
    }
    return sum;
  }
  KEYLINK_FN void update_checksum() { checksum = computed_checksum(); }
};
static_assert(sizeof(Header) == device::kHeaderBytes);

inline bool is_mutable(const Header& header) {
  return header.kind == KEYLINK_HASH_SET || header.kind == KEYLINK_HASH_MAP;
}
inline bool is_searchable(const Header& header) {
  return header.kind != KEYLINK_DISTINCT_COUNTER && header.kind != KEYLINK_MULTI_MAP_BUILDER;
}
inline bool is_immutable(const Header& header) {
  return is_searchable(header) && !is_mutable(header);
}

/// The sum of the terms of 64-bit words, whose indices start at `first_word`.
u64 checksum(const void* words, u64 bytes, u64 first_word = 0);

}  // namespace keylink::host

struct keylink_table {
  keylink::host::Header header;
  keylink::Device device;
  char* block;
  keylink::host::Memory owned;    // empty if the block is borrowed
  keylink_allocator allocator{};  // of scratch and of later blocks

  // The rest is for sets and maps that change, and is not saved.
  struct Growth {
    double factor = 2;  // 0 if it is off
    keylink::host::u64 limit = keylink::host::kNone;
  } growth{};
  /// The slots in use, as far as bulk calls know. Users' kernels do not update these numbers, so
  /// they only decide when to count the slots or to purge erased ones.
  struct Occupancy {
    keylink::host::u64 used = keylink::host::kNone;  // slots with a key or erased, if known
    keylink::host::u64 erased = 0;                   // at most, since the last purge
    /// After a count that changed nothing, the keys to update before the next is worth its time.
    keylink::host::u64 keys_before_recount = 0;
  } occupancy{};

  /// The view as the struct of the table's layout, or as itself.
  template <class Layout = keylink_view>
  Layout view() const {
    keylink_view words = header.view;
    words.words[0] = reinterpret_cast<keylink::host::u64>(block);
    return keylink::device::read_view<Layout>(words);
  }
};

namespace keylink::host {

/// An array at the end of a block, by which an index or a map becomes another kind of table.
class Appendix {
 public:
  virtual ~Appendix() = default;
  virtual u64 bytes() const = 0;
  /// Queues the writing of the array, on the context's device.
  virtual void write(Context& context, char* to) const = 0;
  /// Turns the header into that of the other kind, which has the array at `offset`.
  virtual void amend(Header& header, u64 offset) const = 0;
};

/// What a table holds besides its keys.
struct Attachments {
  Items values;  // of no bytes for an index
  const Appendix* appendix = nullptr;
};

/// What a table will hold, whatever its layout.
struct Contents {
  u64 count;
  keylink_dtype key_type;
  keylink_dtype value_type;  // zero for an index
  u32 flags;                 // beyond those that the types imply
  const Appendix* appendix;  // or null
};

/// Lays out a block, allocates it, and writes its header once a builder has filled it.
class BlockWriter {
 public:
  /// The layout's main array, of `main_bytes`, follows the header.
  BlockWriter(Context& context, const Contents& contents, device::LayoutId layout, u64 main_bytes);

  /// These add an array. `reserve` returns its offset.
  u64 reserve(u64 bytes);
  void reserve_keys();
  void reserve_values();

  /// Allocates the block and writes the appendix. It zeroes all but the main array and the items of
  /// the keys and the values, which the builder must store.
  void allocate();

  /// Has the address once the block is allocated.
  const device::Common& common() const { return common_; }
  Header& header() { return table_.header; }
  template <class T>
  T* at(u64 offset) const {
    return reinterpret_cast<T*>(table_.block + offset);
  }

  /// The finished header. `Layout` is one of the structs in device/.
  template <class Layout>
  Header sealed(const Layout& layout) const {
    Header result = table_.header;
    device::copy_bytes(&result.view, &layout, sizeof layout);
    if (appendix_ != nullptr) appendix_->amend(result, appendix_offset_);
    result.seal();
    return result;
  }

  /// Writes the header, waits for the build, and gives up the table.
  template <class Layout>
  keylink_table finish(const Layout& layout) {
    const Header header = sealed(layout);
    context_.copy(table_.block, table_.device, &header, Device::cpu(), sizeof header);
    return release(header);
  }

  /// Gives up the table, for a builder that has written the header and waited by itself.
  keylink_table release(const Header& header);

 private:
  struct ByteRange {
    u64 begin, end;
  };

  /// Adds an array of items that take `stride` bytes each, of which storing one writes `written`.
  u64 reserve_items(u64 count, u64 written, u64 stride);

  Context& context_;
  device::Common common_{};
  std::vector<ByteRange> overwritten_;  // ascending; these are not zeroed
  const Appendix* appendix_;
  u64 appendix_offset_ = 0;
  keylink_table table_{};
};

/// Throws that the call needs `wanted`, and says what the table is.
[[noreturn]] void fail_on_kind(const keylink_table& table, const char* wanted);
[[noreturn]] void fail_on_user_hash();

/// Throws unless `queries` can be looked up among the table's keys.
void check_query_type(const keylink_table& table, keylink_dtype queries);
/// Throws unless an array of this type can hold the table's keys as they are.
void check_stored_key_type(const keylink_table& table, keylink_dtype type);
/// Throws unless `what` have the table's value type.
void check_value_type(const keylink_table& table, keylink_dtype type, const char* what);

/// Which of the C API's encodings, and of its three layouts, a table has.
std::int32_t encoding_of(const device::Common& table);
std::int32_t layout_of(const device::Common& table);
/// The first format that has the table's encoding, and so the one that it is saved in.
u32 format_version_of(const Header& header);

/// The layout number of an encoding for a key type, with the built-in hash.
device::LayoutId layout_for(keylink_dtype key_type, std::int32_t encoding);

/// Whether a lookup reads the stored key to confirm its candidate.
inline bool confirms_rows(const device::Common& table) {
  return table.layout == device::kHashedByUser ||
         (table.layout == device::kHashedRows && table.keys != 0);
}

/// The header of the table of integers within one of packed rows, or else the same header.
Header integer_header(const Header& header);

/// The flags that follow from a key type.
u32 flags_of(keylink_dtype key_type);

/// The context for a bulk call.
inline Context context_of(const keylink_table& table, void* stream) {
  return {table.device, stream, table.allocator};
}

/// A table with this header and an uninitialised block.
keylink_table allocate_table(const Context& context, const Header& header);
/// Waits for a table with this header, whose other bytes are all `byte`.
keylink_table filled_table(Context& context, const Header& header, u8 byte);

}  // namespace keylink::host
