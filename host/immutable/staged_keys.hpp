#pragma once

#include <vector>

#include "arrays/order.hpp"

namespace keylink::host {

/// Holds the keys of a chunked build that ends in the sorted layout, whose buckets cannot be laid
/// out until the last key is known. The keys wait in host memory, as short offsets within small
/// groups, which for uniform keys is about half the size of the table.
template <class Word>
class StagedKeys final : public OrderedKeys<Word> {
 public:
  /// `head` has the keys that come before the staged ones, and outlives this object.
  explicit StagedKeys(const OrderedKeys<Word>& head) : head_(head), count_(head.count()) {}

  /// Takes keys from the context's device.
  void append(Context& context, const Word* keys, u64 count);

  u64 count() const override { return count_; }
  void read(Context& context, u64 first, u64 length, Word* to) const override;

  /// Each group's first key, and then `width` bytes for every key.
  struct Run {
    u64 first;
    u64 count;
    u32 width;
    Memory bytes;
  };

 private:
  const OrderedKeys<Word>& head_;
  std::vector<Run> runs_;
  u64 count_;
};

}  // namespace keylink::host
