// Nodes live in an open-addressing table keyed by their whole content, and are named by their slot,
// so equal subtrees merge exactly. Which slot a node gets depends on timing; `number_nodes` removes
// that.
#include "layouts/trie/reducer.hpp"

#include <utility>

#include <keylink/device/hash.hpp>

#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// No pair of children has this high half.
constexpr u64 kLeafTag = u64{0xffffffff} << 32;
/// A slot's share of the scratch, with what numbering its node takes.
constexpr u64 kScratchPerSlot = 64;
/// The heights that one step makes. The host waits for each step, which is most of a small build.
constexpr u32 kStepHeights = 3;

struct NodeTable {
  Nodes nodes;
  u8* heights;
  u64 last_slot;
  u64* made;
  u64 budget;  // at most half the slots

  /// The node with this content, which has `size` keys. Another thread may have made it, and not
  /// yet stored its size. Once the budget is spent, the result means nothing.
  KEYLINK_FN u32 intern(u64 content, u32 height, u64 size) const {
    if (content == 0) return 0;
    for (u64 slot = device::mix(content);; ++slot) {
      slot &= last_slot;
      if (slot == 0) continue;
      // A used slot never changes, so the GPU's cached read is right unless it shows none.
      u64 there = KEYLINK_ON_GPU ? nodes.contents[slot] : atomic_load(nodes.contents + slot);
      if (there == content) return u32(slot);
      if (atomic_load(made) > budget) return 0;
      if (there == 0) there = atomic_load(nodes.contents + slot);
      if (there == 0) there = atomic_replace(nodes.contents + slot, 0, content);
      if (there == 0) {
        nodes.sizes[slot] = size;
        heights[slot] = u8(height);
        atomic_add(made, 1);
      }
      if (there == 0 || there == content) return u32(slot);
    }
  }

  /// For a leaf, or for children whose sizes are stored.
  KEYLINK_FN u32 intern(u64 content, u32 height) const {
    return intern(content, height,
                  height == kLeafBits ? device::count_ones(u32(content))
                                      : nodes.sizes[u32(content)] + nodes.sizes[content >> 32]);
  }
};

template <class Word>
KEYLINK_FN u32 bit_of(Word key, u32 bit) {
  return device::low_word(key >> bit) & 1;
}

/// Whether two keys lie under different nodes of `height`, which is at least 1.
template <class Word>
KEYLINK_FN bool apart(Word a, Word b, u32 height) {
  return (a ^ b) >> (height - 1) >> 1 != Word{};
}

template <class Word>
struct FlagLeaves {
  const Word* keys;
  u8* flags;
  KEYLINK_FN void operator()(u64 i) const {
    flags[i] = i == 0 || apart(keys[i - 1], keys[i], kLeafBits);
  }
};

/// Makes the nodes of `height` from those of `child_height`, or the leaves from the keys, and flags
/// where the nodes of the next step begin.
template <class Word>
struct MakeParents {
  NodeTable table;
  u32 child_height, height, next_height;
  const Word* keys;
  const u32* children;  // null for the leaves
  u64 count;
  const u32* heads;
  u64 parents;
  Word* parent_keys;
  u32* parent_nodes;
  u8* flags;

  KEYLINK_FN void operator()(u64 j) const {
    const u64 first = heads[j];
    const u64 end = j + 1 < parents ? heads[j + 1] : count;
    parent_keys[j] = keys[first];
    parent_nodes[j] = children == nullptr ? leaf(first, end) : parent(first, end);
    flags[j] = j == 0 || apart(keys[first - 1], keys[first], next_height);
  }

  KEYLINK_FN u32 leaf(u64 first, u64 end) const {
    u64 content = kLeafTag;
    for (u64 i = first; i < end; ++i) content |= 1U << (device::low_word(keys[i]) & 31);
    return table.intern(content, kLeafBits);
  }

  /// Each child rises until it has to wait for a sibling. The last one reaches the top.
  KEYLINK_FN u32 parent(u64 first, u64 end) const {
    u32 waiting[kStepHeights] = {};
    u64 waiting_sizes[kStepHeights] = {};
    u32 node = 0;
    for (u64 i = first; i < end; ++i) {
      node = children[i];
      u64 size = table.nodes.sizes[node];
      KEYLINK_UNROLL
      for (u32 rise = 0; rise < kStepHeights; ++rise) {
        const u32 below = child_height + rise;
        if (below == height) break;
        if (i + 1 < end && !apart(keys[i], keys[i + 1], below + 1)) {
          waiting[rise] = node;
          waiting_sizes[rise] = size;
          break;
        }
        size += waiting_sizes[rise];
        node =
            table.intern(u64{node} << 32 * bit_of(keys[i], below) | waiting[rise], below + 1, size);
        waiting[rise] = 0;
        waiting_sizes[rise] = 0;
      }
    }
    return node;
  }
};

/// Unites a piece's one node with the earlier keys, at the least height that holds both. All of
/// those are smaller, so the two overlap along one path.
template <class Word>
struct JoinPiece {
  NodeTable table;
  u32 height;
  const Word* key;
  const u32* node;
  Subtree<Word> earlier_root;
  Subtree<Word>* root;

  KEYLINK_FN void operator()(u64 /*only*/) const {
    Subtree<Word> later{*key, height, *node};
    if (Subtree<Word> earlier = earlier_root; earlier.node != 0) {
      while (earlier.height != later.height || apart(earlier.key, later.key, later.height)) {
        Subtree<Word>& lower = earlier.height < later.height ? earlier : later;
        const u64 content = u64{lower.node} << 32 * bit_of(lower.key, lower.height);
        lower.node = table.intern(content, ++lower.height);
      }
      later.node = unite(earlier.node, later.node, later.height);
    }
    *root = later;
  }

  KEYLINK_FN u32 unite(u32 earlier, u32 later, u32 top) const {
    constexpr u32 kTop = kWordBits<Word>;
    const u64* contents = table.nodes.contents;
    u64 siblings[kTop + 1];  // each in its half of the content
    bool went_high[kTop + 1];
    u32 h = top;
    for (; h > kLeafBits && earlier != 0 && later != 0; --h) {
      const u64 a = contents[earlier];
      const u64 b = contents[later];
      went_high[h] = a >> 32 != 0;
      siblings[h] = went_high[h] ? u32(a) : b >> 32 << 32;
      earlier = u32(went_high[h] ? a >> 32 : a);
      later = u32(went_high[h] ? b >> 32 : b);
    }
    u32 united = earlier != 0 && later != 0 ? table.intern(contents[earlier] | contents[later], h)
                                            : earlier | later;
    while (++h <= top)
      united = table.intern(siblings[h] | u64{united} << (went_high[h] ? 32 : 0), h);
    return united;
  }
};

u64 power_of_two_from(u64 value) { return u64{1} << bit_width(value - 1); }

}  // namespace

template <class Word>
u64 Reducer<Word>::piece_after(const Context& context, u64 done) {
  // A key takes room in the piece and in both levels, two node numbers, a head and a flag.
  const u64 bytes_each = 3 * sizeof(Word) + 3 * sizeof(u32) + 1;
  const u64 longest = std::min(context.scratch_limit() / 2 / bytes_each, u64{1} << 26);
  // Each piece brings the keys to 32 times as many.
  return std::min(std::max<u64>(31 * done, 1 << 18), longest);
}

template <class Word>
u64 Reducer<Word>::budget(u64 keys) const {
  return forced_ ? most_nodes_ : std::min(most_nodes_, keys / kKeysPerNode + (1 << 15));
}

template <class Word>
bool Reducer<Word>::give_up(u64 keys) const {
  if (forced_) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "these keys have too little structure for a trie: the first ",
         keys, " make more than ", most_nodes_,
         " distinct subtrees; use the sorted layout, or raise scratch_bytes");
  }
  return false;
}

template <class Word>
Reducer<Word>::Reducer(Context& context, u64 most_keys)
    : forced_(context.options().layout == KEYLINK_LAYOUT_TRIE),
      most_nodes_(std::min<u64>(
          power_of_two_from(context.scratch_limit() / kScratchPerSlot + 1) / 4, 1 << 29)),
      slots_(power_of_two_from(2 * std::min(budget(most_keys), (most_keys + 4) * kWordBits<Word>))),
      contents_(context.filled<u64>(slots_, 0)),
      sizes_(context.scratch<u64>(slots_)),
      heights_(context.scratch<u8>(slots_)),
      state_(context.filled<State>(1, 0)) {
  context.fill(sizes_.get(), 0, sizeof(u64));
}

template <class Word>
bool Reducer<Word>::add(Context& context, const Word* keys, u64 count) {
  if (piece_.flags.size() < count) {
    piece_ = {};
    for (Level& level : piece_.levels)
      level = {context.scratch<Word>(count), context.scratch<u32>(count)};
    piece_.heads = context.scratch<u32>(count);
    piece_.flags = context.scratch<u8>(count);
  }
  const NodeTable table{{contents_.get(), sizes_.get()},
                        heights_.get(),
                        slots_ - 1,
                        &state_.get()->made,
                        std::min(budget(count_ + count), slots_ / 2)};
  const u64 added = count;
  u64 most_made = count_ == 0 ? 0 : context.read(table.made);  // saves asking at every step
  const u32 top =
      std::max(bit_width(context.read(keys) ^ context.read(keys + count - 1)), kLeafBits);
  const u32* nodes = nullptr;
  for_each(context, count, FlagLeaves<Word>{keys, piece_.flags.get()});
  for (u32 step = 0, below = 0, height = kLeafBits; below < top; ++step) {
    const Level& above = piece_.levels[step % 2];
    const u32 next = std::min(height + kStepHeights, top);
    const u64 parents = select(context, piece_.flags.get(), count, piece_.heads.get());
    if (most_made > table.budget) most_made = context.read(table.made);
    if (most_made > table.budget) return give_up(count_ + added);
    most_made += nodes == nullptr ? parents : count * kStepHeights;
    for_each(context, parents,
             MakeParents<Word>{table, below, height, next, keys, nodes, count, piece_.heads.get(),
                               parents, above.keys.get(), above.nodes.get(), piece_.flags.get()});
    keys = above.keys.get();
    nodes = above.nodes.get();
    count = parents;
    below = std::exchange(height, next);
  }

  for_each(context, 1, JoinPiece<Word>{table, top, keys, nodes, root_, &state_.get()->root});
  const State state = context.read(state_.get());
  if (state.made > table.budget) return give_up(count_ + added);
  root_ = state.root;
  count_ += added;
  return true;
}

template <class Word>
Diagram<Word> Reducer<Word>::finish(Context& context) && {
  piece_ = {};
  Diagram<Word> diagram =
      number_nodes<Word>(context, {contents_.get(), sizes_.get()}, heights_.get(), slots_, root_);
  contents_ = {};
  sizes_ = {};
  heights_ = {};
  return diagram;
}

template class Reducer<u64>;
template class Reducer<u128>;

}  // namespace keylink::host
