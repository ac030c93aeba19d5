#include "trie.hpp"

#include "parallel.hpp"
#include "stored.hpp"
#include "trie_cuts.hpp"

namespace keylink::host {
namespace {

/// Every entry of a level walks its own digit down the diagram.
struct WriteEntry {
  Nodes nodes;
  TrieShape::Level level;
  u32 first_node;   // of the level's height, or 0 if there is none
  u32 first_child;  // of the height below it
  u32 next_begin;   // the next level's first entry, and its stride
  u32 next_stride;
  u64* entries;

  KEYLINK_FN void operator()(u64 at) const {
    const u32 number = level.index == 0 ? 1 : u32(at >> level.stride);
    u32 node = number == 0 || first_node == 0 ? 0 : first_node + number - 1;
    u64 before = 0;
    for (u32 bit = level.stride; bit-- != 0;) before += nodes.descend(node, (at >> bit & 1) != 0);
    const u64 child =
        level.index + 1 == level.levels
            ? nodes.contents[node]
            : next_begin + (u64{node == 0 ? 0 : node - first_child + 1} << next_stride);
    entries[at] = before >> 32 << 56 | child << 32 | u32(before);
  }
};

void write_guide(const Context& context, const TrieLevels& levels, u32* guide) {
  for (u32 level = 0; level < levels.count; ++level) {
    const u32 first = levels.begin[level];
    for_each(context, levels.begin[level + 1] - first,
             [=] KEYLINK_LAMBDA(u64 i) { guide[first + i] = levels.guide_word(level, first + i); });
  }
}

}  // namespace

template <class Word>
TriePlan<Word>::TriePlan(Context& context, const Diagram<Word>& diagram,
                         const OrderedInput<Word>& input)
    : diagram_(diagram),
      input_(input),
      shape_{
          std::max(bit_width(input.least ^ input.greatest), kLeafBits), diagram.tallest_small, {}} {
  for (u32 height = 0; height <= shape_.height; ++height) {
    shape_.nodes.push_back(diagram.begin[height + 1] - diagram.begin[height]);
  }
  if (context.options().strides[0] != 0) {
    strides_ = shape_.forced(context.options().strides);
    return;
  }
  auto drawn = diagram.sample(context, std::min(kCutSamples, 4 * diagram.count()));
  SampledPaths sample{{}, std::move(drawn.nodes)};
  for (const Word key : drawn.keys) sample.keys.push_back(device::to_word<u128>(key));
  strides_ = choose_strides(shape_, sample);
}

template <class Word>
keylink_table TriePlan<Word>::build(Context& context) const {
  const u64 entries = shape_.entries(strides_);
  BlockWriter block(context, input_.contents,
                    layout_for(input_.contents.key_type, KEYLINK_LAYOUT_TRIE), entries * 8);
  device::Trie trie{};
  trie.guide = block.reserve(entries * 4);
  block.reserve_values();
  block.allocate();
  trie.common = block.common();
  set_strides(trie, strides_);
  const Word prefix = input_.least >> (shape_.height - 1) >> 1 << (shape_.height - 1) << 1;
  trie.base = input_.flip ^ device::to_word<u128>(prefix) ^ u128 { device::ones(kLeafBits), 0 };
  if (is_shallow(trie)) trie.common.flags |= device::kShallowTrie;

  u32 begin = 0;
  for (const TrieShape::Level& level : shape_.levels(strides_)) {
    const u32 end = begin + u32(shape_.entries(level));
    const bool last = level.index + 1 == level.levels;
    for_each(
        context, end - begin,
        WriteEntry{diagram_.nodes(), level, diagram_.count() == 0 ? 0 : diagram_.begin[level.top],
                   diagram_.begin[level.top - level.stride], end,
                   last ? 0 : strides_[level.index + 1],
                   block.at<u64>(device::kHeaderBytes) + begin});
    block.header().level_end[level.index] = begin = end;
  }
  write_guide(context, TrieLevels(trie, block.header()), block.at<u32>(trie.guide));
  store_values(context, trie.common, input_.values);
  return block.finish(trie);
}

template class TriePlan<u64>;
template class TriePlan<u128>;

}  // namespace keylink::host
