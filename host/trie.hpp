#pragma once

#include "diagram.hpp"
#include "ordered_input.hpp"
#include "trie_shape.hpp"

namespace keylink::host {

/// Cuts a diagram into levels, and expands them into the layout of device/trie.hpp.
template <class Word>
class TriePlan {
 public:
  /// Takes the options' strides, or chooses some.
  TriePlan(Context& context, const Diagram<Word>& diagram, const OrderedInput<Word>& input);

  /// False if no strides fit the format.
  bool feasible() const { return !strides_.empty() && shape_.entries(strides_) >> 32 == 0; }
  u64 bytes() const { return shape_.entries(strides_) * kBytesPerEntry; }

  keylink_table build(Context& context) const;

 private:
  const Diagram<Word>& diagram_;
  const OrderedInput<Word>& input_;
  TrieShape shape_;
  Strides strides_;
};

}  // namespace keylink::host
