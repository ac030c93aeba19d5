#pragma once

#include "layouts/trie/diagram.hpp"
#include "layouts/trie/trie_shape.hpp"
#include "table/ordered_input.hpp"

namespace keylink::host {

/// Cuts a diagram into levels, and expands them into the layout of device/trie.hpp.
template <class Word>
class TriePlan {
 public:
  /// Takes the options' strides, or chooses some that try to stay within `room` bytes.
  TriePlan(const Context& context, const Diagram<Word>& diagram, const OrderedInput<Word>& input,
           u64 room);

  /// False if no strides fit the format.
  bool feasible() const { return !levels_.empty(); }
  /// The entries and their guide.
  u64 bytes() const { return levels_.front().end / 2 * 3; }

  keylink_table build(Context& context) const;

 private:
  const Diagram<Word>& diagram_;
  const OrderedInput<Word>& input_;
  std::vector<TrieShape::Level> levels_;
  bool long_counts_ = false;
};

}  // namespace keylink::host
