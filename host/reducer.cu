// Nodes live in an open-addressing table keyed by their whole content, and are named by their slot,
// so equal subtrees merge exactly. Which slot a node gets depends on timing; `number_nodes` removes
// that.
#include "reducer.hpp"

#include <keylink/device/hash.hpp>

#include "parallel.hpp"
#include "primitives.hpp"
#include "status.hpp"

namespace keylink::host {
namespace {

/// No pair of children has this high half.
constexpr u64 kLeafTag = u64{0xffffffff} << 32;
/// A slot's share of the scratch, with what numbering its node takes.
constexpr u64 kScratchPerSlot = 64;

struct NodeTable {
  Nodes nodes;
  u8* heights;
  u64 last_slot;
  u64* made;
  u64 budget;  // at most half the slots

  /// The node with this content. Once the budget is spent, the result means nothing.
  KEYLINK_FN u32 intern(u64 content, u32 height) const {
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
        nodes.sizes[slot] = height == kLeafBits
                                ? device::count_ones(u32(content))
                                : nodes.sizes[u32(content)] + nodes.sizes[content >> 32];
        heights[slot] = u8(height);
        atomic_add(made, 1);
      }
      if (there == 0 || there == content) return u32(slot);
    }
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

/// Makes the nodes of one height from those below it, or from the keys, and flags where the next
/// height's nodes begin.
template <class Word>
struct MakeParents {
  NodeTable table;
  u32 height;
  const Word* keys;
  const u32* children;
  u64 count;
  const u32* heads;
  u64 parents;
  Word* parent_keys;
  u32* parent_nodes;
  u8* flags;

  KEYLINK_FN void operator()(u64 j) const {
    const u64 first = heads[j];
    const u64 end = j + 1 < parents ? heads[j + 1] : count;
    const Word key = keys[first];
    u64 content = kLeafTag;
    if (height == kLeafBits) {
      for (u64 i = first; i < end; ++i) content |= 1U << (device::low_word(keys[i]) & 31);
    } else if (end - first == 2) {
      content = u64{children[first + 1]} << 32 | children[first];
    } else {
      content = u64{children[first]} << 32 * bit_of(key, height - 1);
    }
    parent_keys[j] = key;
    parent_nodes[j] = table.intern(content, height);
    flags[j] = j == 0 || apart(keys[first - 1], key, height + 1);
  }
};

/// Raises a piece's one node to the full height, and unites it with the earlier keys. All of those
/// are smaller, so the two overlap along one path.
template <class Word>
struct JoinPiece {
  NodeTable table;
  u32 height;
  const Word* key;
  const u32* node;
  u32 earlier_root;
  u64* root;

  KEYLINK_FN void operator()(u64 /*only*/) const {
    constexpr u32 kTop = kWordBits<Word>;
    const u64* contents = table.nodes.contents;
    u32 later = *node;
    for (u32 h = height; h < kTop; ++h)
      later = table.intern(u64{later} << 32 * bit_of(*key, h), h + 1);

    u64 siblings[kTop + 1];  // each in its half of the content
    bool went_high[kTop + 1];
    u32 earlier = earlier_root;
    u32 h = kTop;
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
    while (++h <= kTop)
      united = table.intern(siblings[h] | u64{united} << (went_high[h] ? 32 : 0), h);
    *root = united;
  }
};

u64 power_of_two_from(u64 value) { return u64{1} << bit_width(value - 1); }

}  // namespace

template <class Word>
u64 Reducer<Word>::piece_after(const Context& context, u64 done) {
  const u64 bytes_each = 3 * sizeof(Word) + 13;
  const u64 longest = std::min(context.scratch_limit() / 2 / bytes_each, u64{1} << 26);
  return std::min(std::max<u64>(31 * done, 1 << 18), longest);
}

template <class Word>
u64 Reducer<Word>::budget(u64 keys) const {
  // Beyond a node for every eight keys, the sorted layout is about as small, and faster.
  return insist_ ? most_nodes_ : std::min(most_nodes_, keys / 8 + (1 << 15));
}

template <class Word>
bool Reducer<Word>::give_up(u64 keys) const {
  if (insist_) {
    fail(KEYLINK_UNSUITABLE_LAYOUT, "these keys have too little structure for a trie: the first ",
         keys, " make more than ", most_nodes_,
         " distinct subtrees; use the sorted layout, or raise scratch_bytes");
  }
  return false;
}

template <class Word>
Reducer<Word>::Reducer(Context& context, u64 most_keys)
    : insist_(context.options().layout == KEYLINK_LAYOUT_TRIE),
      most_nodes_(std::min<u64>(
          power_of_two_from(context.scratch_limit() / kScratchPerSlot + 1) / 4, 1 << 29)),
      slots_(power_of_two_from(2 * std::min(budget(most_keys), (most_keys + 4) * kWordBits<Word>))),
      contents_(context.filled<u64>(slots_, 0)),
      sizes_(context.scratch<u64>(slots_)),
      heights_(context.scratch<u8>(slots_)),
      state_(context.filled<u64>(2, 0)) {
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
                        state_.get(),
                        std::min(budget(count_ + count), slots_ / 2)};
  const u64 added = count;
  u64 most_made = count_ == 0 ? 0 : context.read(table.made);  // saves asking at every height
  const u32* nodes = nullptr;
  u32 height = kLeafBits - 1;
  for_each(context, count, FlagLeaves<Word>{keys, piece_.flags.get()});
  do {
    ++height;
    const Level& above = piece_.levels[height % 2];
    const u64 parents = select(context, piece_.flags.get(), count, piece_.heads.get());
    if (most_made > table.budget) most_made = context.read(table.made);
    if (most_made > table.budget) return give_up(count_ + added);
    most_made += parents;
    for_each(context, parents,
             MakeParents<Word>{table, height, keys, nodes, count, piece_.heads.get(), parents,
                               above.keys.get(), above.nodes.get(), piece_.flags.get()});
    keys = above.keys.get();
    nodes = above.nodes.get();
    count = parents;
  } while (count > 1);

  for_each(context, 1, JoinPiece<Word>{table, height, keys, nodes, root_, state_.get() + 1});
  const std::vector<u64> state = context.read(state_.get(), 2);
  if (state[0] > table.budget) return give_up(count_ + added);
  root_ = u32(state[1]);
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
