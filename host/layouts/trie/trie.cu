#include "layouts/trie/trie.hpp"

#include "arrays/stored.hpp"
#include "layouts/trie/trie_cuts.hpp"
#include "runtime/parallel.hpp"

namespace keylink::host {
namespace {

using Level = TrieShape::Level;

/// Every entry of a level walks its own digit down the diagram.
struct WriteEntry {
  Nodes nodes;
  TrieShape::Cut cut;
  u32 first_node;   // of the level's height, or 0 if there is none
  u32 first_child;  // of the height below it
  u64 empty_child;  // the number of the next level's empty node
  u32 child_bits;   // 0 unless the level is narrow
  void* entries;

  KEYLINK_FN void operator()(u64 at) const {
    const u32 number = cut.index == 0 ? 1 : u32(at >> cut.stride);
    u32 node = number == 0 || first_node == 0 ? 0 : first_node + number - 1;
    u64 before = 0;
    for (u32 bit = cut.stride; bit-- != 0;) before += nodes.descend(node, (at >> bit & 1) != 0);
    const u64 child = cut.index + 1 == cut.levels
                          ? nodes.contents[node]
                          : empty_child + (node == 0 ? 0 : node - first_child + 1);
    if (child_bits != 0) {
      static_cast<u32*>(entries)[at] = u32(before << child_bits | child);
    } else {
      static_cast<u64*>(entries)[at] = before >> 32 << 56 | child << 32 | u32(before);
    }
  }
};

void write_guide(const Context& context, const TrieLevels& levels, void* guide) {
  for (u32 level = 0; level < levels.count; ++level) {
    for_each(context, levels[level].end - levels[level].begin, [=] KEYLINK_LAMBDA(u64 i) {
      const u64 at = levels[level].begin + i;
      const u32 word = levels.guide_word(level, at);
      if (levels[level].narrow) {
        static_cast<device::u16*>(guide)[at] = device::u16(word);
      } else {
        static_cast<u32*>(guide)[at] = word;
      }
    });
  }
}

/// Queues a copy of the nodes of a diagram that the CPU made for a GPU's table.
template <class Word>
Nodes upload_nodes(Context& context, const Diagram<Word>& diagram, Buffer<u64>& copy) {
  const u64 count = diagram.contents.size();
  copy = context.scratch<u64>(2 * count);
  const Nodes nodes{copy.get(), copy.get() + count};
  context.upload(nodes.contents, diagram.contents.get(), 8 * count);
  context.upload(nodes.sizes, diagram.sizes.get(), 8 * count);
  return nodes;
}

TrieFormat format_of(const std::vector<Level>& levels) {
  TrieFormat format{{}, 0, levels.front().child_bits};
  for (const Level& level : levels) {
    format.strides.push_back(level.cut.stride);
    format.narrow_levels += u32(level.narrow);
  }
  return format;
}

}  // namespace

template <class Word>
TriePlan<Word>::TriePlan(const Context& context, const Diagram<Word>& diagram,
                         const OrderedInput<Word>& input, u64 room)
    : diagram_(diagram), input_(input) {
  TrieShape shape{diagram.root.height, {}, diagram.most_keys};
  for (u32 height = 0; height <= shape.height; ++height) {
    shape.nodes.push_back(diagram.begin[height + 1] - diagram.begin[height]);
  }
  const bool may_be_long = context.options().format >= 2 && diagram.count() >> 32 != 0;
  if (context.options().strides[0] != 0) {
    const Strides strides = shape.forced(context.options().strides);
    long_counts_ = may_be_long && shape.most_keys[shape.height - strides.front()] >> 32 != 0;
    shape.long_counts = long_counts_;
    levels_ = shape.levels(strides);
    return;
  }
  const SampledPaths& sample = diagram.sample;
  levels_ = shape.levels(choose_strides(shape, sample, room / 3 * 2, context.options().tune));
  if (feasible() || !may_be_long) return;
  shape.long_counts = long_counts_ = true;
  levels_ = shape.levels(choose_strides(shape, sample, room / 3 * 2, context.options().tune));
}

template <class Word>
keylink_table TriePlan<Word>::build(Context& context) const {
  const Level& root = levels_.front();
  const u32 layout = layout_for(input_.contents.key_type, KEYLINK_ENCODING_TRIE) |
                     (long_counts_ ? device::kLongCounts : 0);
  BlockWriter block(context, input_.contents, device::LayoutId(layout), root.end);
  device::Trie trie{};
  trie.guide = block.reserve(root.end / 2);
  block.reserve_values();
  block.allocate();
  trie.common = block.common();
  set_format(trie, format_of(levels_));
  trie.root = u32(root.begin / 8);
  const u128 leaf_bits{device::ones(kLeafBits), 0};
  trie.base = input_.flip ^ device::to_word<u128>(diagram_.root.key) ^ leaf_bits;
  if (is_shallow(trie)) trie.common.flags |= device::kShallowTrie;

  Buffer<u64> copy;
  const Nodes nodes = input_.planner.device() == context.device()
                          ? diagram_.nodes()
                          : upload_nodes(context, diagram_, copy);
  char* entries = block.at<char>(device::kHeaderBytes);
  context.fill(entries, 0, root.end);  // for the gaps between levels
  for (const Level& level : levels_) {
    const TrieShape::Cut& cut = level.cut;
    const u32 bytes = entry_bytes(level.narrow);
    for_each(context, (level.end - level.begin) / bytes,
             WriteEntry{nodes, cut, diagram_.count() == 0 ? 0 : diagram_.begin[cut.top],
                        diagram_.begin[cut.top - cut.stride],
                        cut.index + 1 == cut.levels ? 0 : levels_[cut.index + 1].first_node(),
                        level.narrow ? trie.child_bits : 0, entries + level.begin});
    block.header().level_end[cut.index] = u32(level.end / bytes);
  }
  write_guide(context, TrieLevels(trie, block.header()), block.at<void>(trie.guide));
  store_values(context, trie.common, input_.values);
  return block.finish(trie);
}

template class TriePlan<u64>;
template class TriePlan<u128>;

}  // namespace keylink::host
