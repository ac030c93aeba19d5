// The caller's arrays, at any stride and alignment and on any device.
#pragma once

#include <string>

#include <keylink/device/integer.hpp>

#include "runtime/context.hpp"
#include "runtime/types.hpp"

namespace keylink::host {

class ItemSource;

struct Items {
  char* data = nullptr;
  u64 count = 0;
  i64 stride = 0;
  keylink_dtype type{};
  Device device;
  u32 bytes = 0;      // of one item
  u32 alignment = 1;  // a power of two up to 16 that divides each item's address and size
  /// Set for items that are computed on demand. They have no `data`, and only `copy_items` and
  /// `LocalItems` can read them.
  const ItemSource* source = nullptr;
  u64 source_first = 0;

  Items() = default;
  Items(const void* data, u64 count, i64 stride, keylink_dtype type, Device device);
  /// Packed items.
  Items(const void* data, u64 count, keylink_dtype type, Device device)
      : Items(data, count, i64(item_bytes(type)), type, device) {}

  bool packed() const { return stride == bytes || count < 2; }
  /// Up to `length` items from `first` on.
  Items slice(u64 first, u64 length) const;
  keylink_array array() const { return {data, i64(count), stride, type, device}; }

  KEYLINK_FN char* at(u64 i) const { return data + i64(i) * stride; }

  /// An item of at most 8 bytes, in the low bytes of a word of zeros.
  KEYLINK_FN u64 bits(u64 i) const { return load_bits(at(i), bytes); }

  /// `Word` is u64 where the items are known to have at most 8 bytes.
  template <class Word = u128>
  KEYLINK_FN device::Integer integer(u64 i) const {
    const bool is_signed = type.kind == KEYLINK_INT;
    if (sizeof(Word) == 16 && bytes == 16) {
      const u128 word{load_bits(at(i), 8), load_bits(at(i) + 8, 8)};
      return device::Integer::from_word(word, is_signed);
    }
    return device::Integer::from_short(bits(i), bytes, is_signed);
  }

  /// Writes an item of at most 8 bytes.
  KEYLINK_FN void set_bits(u64 i, u64 bits) const { store_bits(at(i), bytes, bits); }

  /// Writes an item of at most 16 bytes.
  KEYLINK_FN void set_word(u64 i, u128 word) const {
    store_bits(at(i), bytes > 8 ? 8 : bytes, word.low);
    if (bytes > 8) store_bits(at(i) + 8, bytes - 8, word.high);
  }

  /// Copies `length` bytes into item `i`, from `offset` on. `from_alignment` divides all four of
  /// `from`, `offset`, `length` and 16.
  KEYLINK_FN void set_bytes(u64 i, u32 offset, const char* from, u32 length,
                            u32 from_alignment) const {
    const u32 step = alignment < from_alignment ? alignment : from_alignment;
    if (step >= 8) return copy_as<u64>(at(i) + offset, from, length);
    if (step == 4) return copy_as<u32>(at(i) + offset, from, length);
    copy_as<u8>(at(i) + offset, from, length);
  }

 private:
  template <class T>
  KEYLINK_FN static void copy_as(char* to, const char* from, u32 length) {
    KEYLINK_NO_UNROLL
    for (u32 done = 0; done < length; done += sizeof(T)) {
      *reinterpret_cast<T*>(to + done) = *reinterpret_cast<const T*>(from + done);
    }
  }
  KEYLINK_FN u64 load_bits(const char* from, u32 length) const {
    if (alignment >= 8) return *reinterpret_cast<const u64*>(from);
    if (alignment == 4) {
      const auto* halves = reinterpret_cast<const u32*>(from);
      return length == 4 ? halves[0] : u64{halves[1]} << 32 | halves[0];
    }
    u64 word = 0;
    KEYLINK_NO_UNROLL
    for (u32 byte = 0; byte < length; ++byte) word |= u64{u8(from[byte])} << 8 * byte;
    return word;
  }
  KEYLINK_FN void store_bits(char* to, u32 length, u64 word) const {
    if (alignment >= 8) {
      *reinterpret_cast<u64*>(to) = word;
    } else if (alignment == 4 && length == 4) {
      *reinterpret_cast<u32*>(to) = u32(word);
    } else {
      KEYLINK_NO_UNROLL
      for (u32 byte = 0; byte < length; ++byte) to[byte] = char(word >> 8 * byte);
    }
  }
};

/// Computes items from others, a window at a time, so that they need never exist as one array.
class ItemSource {
 public:
  virtual ~ItemSource() = default;
  /// Queues the writing of items from `first` on. `to` is on the context's device.
  virtual void read(Context& context, u64 first, const Items& to) const = 0;
  /// An item as users would write the key that it stands for.
  virtual std::string text(const std::string& item) const = 0;

 protected:
  /// They point to this object.
  Items items(u64 count, keylink_dtype type, Device device) const {
    Items result(nullptr, count, type, device);
    result.source = this;
    return result;
  }
};

/// These check an argument of the C API. `what` is plural, such as "the keys".
Items read_input(const keylink_array* array, const char* what);
Items read_output(const keylink_array* array, u64 count, const char* what);
/// An input with an item for each of the keys. `what` has no article.
Items read_per_key(const keylink_array* array, const Items& keys, const char* what);
/// An output of any length, or for NULL, items of no bytes.
Items read_buffer(const keylink_array* array, const char* what);
/// Throws if an output is present but has no room for `count` items.
void check_room(const Items& buffer, u64 count, const char* what);

/// Copies between items of one size and count, into native byte order.
void copy_items(Context& context, const Items& from, const Items& to);

/// Queues to[j] = from[order[j]]. All are on the context's device.
void gather_items(const Context& context, const Items& from, const Items& order, const Items& to);

/// Whether writing `output` may change an item of `input` that has yet to be read. With
/// `item_by_item`, output i is written only after input i is read, so those two may share memory.
bool may_overwrite(const Items& output, const Items& input, bool item_by_item);

/// Copies `items` to packed scratch on the context's device, and points them at the copy.
[[nodiscard]] Buffer<char> move_to_scratch(Context& context, Items& items);

/// The same for those whose byte in `mask` is not 0, among at most `kMaxPrimitiveItems`.
[[nodiscard]] Buffer<char> keep_where(Context& context, Items& items, const Items& mask);

/// Items that the context's device can read: the originals where it can, else a packed copy.
class LocalItems {
 public:
  LocalItems(Context& context, const Items& items, bool must_be_packed = false);
  const Items& items() const { return items_; }

  static bool needs_copy(const Context& context, const Items& items) {
    return items.bytes != 0 && (items.device != context.device() || items.type.big_endian != 0 ||
                                items.source != nullptr);
  }

 private:
  Buffer<char> copy_;
  Items items_;
};

/// An output that the context's device can write to. An absent one has no bytes.
class LocalOutput {
 public:
  /// With `partial`, items that are not written keep their contents.
  LocalOutput(Context& context, const Items& output, bool partial);
  const Items& items() const { return local_; }
  /// Delivers the first `count` items, if they went to a copy.
  void deliver(Context& context, u64 count = kNone) const;

 private:
  Buffer<char> copy_;
  Items output_;
  Items local_;
};

/// How many items to take at a time, so that copies of them use a small part of the scratch.
u64 window_for(const Context& context, u64 bytes_each);

/// Calls `visit(first, part)` for consecutive parts of `items` that the context's device can read.
template <class Visit>
void each_window(Context& context, const Items& items, const Visit& visit) {
  const bool copies = LocalItems::needs_copy(context, items);
  const u64 window = copies ? window_for(context, items.bytes) : kMaxKeys;
  for (u64 first = 0; first < items.count; first += window) {
    context.check_interrupt();
    const LocalItems local(context, items.slice(first, window));
    visit(first, local.items());
  }
}

/// Waits for one item, in native byte order.
std::string fetch_item(Context& context, const Items& items, u64 i);

/// One of the `keys`, as from `fetch_item`, as users would write it.
std::string text_of(const Items& keys, const std::string& key);

[[noreturn]] void fail_on_duplicate(const std::string& key_text, u64 first, u64 second);

}  // namespace keylink::host
