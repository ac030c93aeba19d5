// Whether integer keys ascend or descend, and the one form in which the ordered layouts read them.
#pragma once

#include <string>

#include "arrays/items.hpp"

namespace keylink::host {

/// XOR with this turns keys of the type, extended to 128 bits, into unsigned words that ascend.
u128 flip_for(keylink_dtype type, bool descending);

/// Follows the keys of one or more arrays. The first two keys set the direction.
class Order {
 public:
  /// Takes in more keys. If they break the order, it takes none and returns false. Throws if they
  /// do so by repeating the key before.
  bool extend(Context& context, const Items& keys);

  u64 count() const { return count_; }
  bool descending() const { return descending_; }
  /// Follows an `extend` that returned false. Throws `lead`, and then where the order broke.
  [[noreturn]] void fail_out_of_order(keylink_status status, const char* lead) const;

 private:
  u64 count_ = 0;
  bool descending_ = false;
  std::string last_;
  struct Violation {
    u64 position;
    bool descending;
    std::string key, previous_key;  // as text
  } violation_{};
};

/// Ordered keys that can be read at any position, as flipped words.
template <class Word>
class OrderedKeys {
 public:
  virtual ~OrderedKeys() = default;
  virtual u64 count() const = 0;
  /// Queues the writing of `length` keys, from position `first` on, on the context's device.
  virtual void read(Context& context, u64 first, u64 length, Word* to) const = 0;

  /// As `read`, into `scratch`, which grows as needed. Keys that are such words already are not
  /// copied. Returns where they are.
  virtual const Word* words(Context& context, u64 first, u64 length, Buffer<Word>& scratch) const {
    if (scratch.size() < length) {
      scratch = {};
      scratch = context.scratch<Word>(length);
    }
    read(context, first, length, scratch.get());
    return scratch.get();
  }
};

template <class Word>
class ArrayKeys final : public OrderedKeys<Word> {
 public:
  ArrayKeys(const Items& keys, u128 flip) : keys_(keys), flip_(flip) {}
  u64 count() const override { return keys_.count; }
  void read(Context& context, u64 first, u64 length, Word* to) const override;
  const Word* words(Context& context, u64 first, u64 length, Buffer<Word>& scratch) const override;

  /// Flips all the keys now, so that no later sweep on the context's device has to.
  void keep_words(Context& context);

 private:
  Items keys_;
  u128 flip_;
  Buffer<Word> kept_;
};

}  // namespace keylink::host
