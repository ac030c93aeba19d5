// Nodes live in an open-addressing table keyed by their whole content, and are named by their slot,
// so equal subtrees merge exactly. Which slot a node gets depends on timing; `number_nodes` removes
// that.
#include "layouts/trie/reducer.hpp"

#include <keylink/device/hash.hpp>

#include "layouts/trie/node_bound.hpp"
#include "runtime/status.hpp"
#include "runtime/teams.hpp"

namespace keylink::host {
namespace {

/// No pair of children has this high half.
constexpr u64 kLeafTag = u64{0xffffffff} << 32;
/// A slot's share of the scratch, with what numbering its node takes.
constexpr u64 kScratchPerSlot = 64;
constexpr u64 kFirstPiece = 1 << 18;

struct NodeTable {
  Nodes nodes;
  ListedNode* listed;  // the first `budget` nodes that were made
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
        if (const u64 index = atomic_add(made, 1); index < budget)
          listed[index] = {u32(slot), height};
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

/// A team's scratchpad: where the leaves begin among its keys. Only those keys have work, so
/// listing them keeps a GPU's warps full.
struct LeafList {
  static constexpr u32 kMostKeys = 4 * kBlockThreads;
  u32 count;
  u32 positions[kMostKeys];
};

/// Builds a piece's diagram from the bottom up, in one launch. A thread makes a leaf, and then its
/// ancestors. Where a node has two children, their threads meet at the position between them: the
/// first leaves its child there and stops, and the second goes on with both.
template <class Word>
struct Climb {
  NodeTable table;
  const Word* keys;
  u32 count, team_keys;
  u64* meetings;  // by position: 0, or a child and its far end. They are left as 0
  Subtree<Word>* root;

  KEYLINK_FN void operator()(const Team& team, u32 index) const {
    auto& leaves = *static_cast<LeafList*>(team.scratchpad);
    team.each(0, 1, [&](u32 /*only*/) { leaves.count = 0; });
    team.each(index * team_keys, std::min((index + 1) * team_keys, count), [&](u32 i) {
      if (i == 0 || apart(keys[i - 1], keys[i], kLeafBits))
        leaves.positions[Team::add(leaves.count, 1)] = i;
    });
    team.each(0, leaves.count, [&](u32 leaf) { climb_from(leaves.positions[leaf]); });
  }

  KEYLINK_FN void climb_from(u32 position) const {
    const Word key = keys[position];
    u32 first = position, end = position;  // the keys under `node`
    u64 bitmap = kLeafTag;
    for (; end != count && !apart(key, keys[end], kLeafBits); ++end)
      bitmap |= 1U << (device::low_word(keys[end]) & 31);
    u32 node = table.intern(bitmap, kLeafBits);

    u32 height = kLeafBits;
    for (; node != 0 && end - first != count; ++height) {
      const bool high = bit_of(key, height) != 0;
      const u32 near = high ? first : end;
      u64 sibling = 0;
      if (near != 0 && near != count && !apart(key, keys[high ? near - 1 : near], height + 1)) {
        const u64 other = atomic_exchange(meetings + near, u64{node} << 32 | (high ? end : first));
        if (other == 0) return;
        meetings[near] = 0;
        sibling = other >> 32;
        first = high ? u32(other) : first;
        end = high ? end : u32(other);
      }
      node = table.intern(high ? u64{node} << 32 | sibling : sibling << 32 | node, height + 1,
                          end - first);
    }
    if (node != 0) *root = {key, height, node};
  }
};

/// Unites a piece's one node with the earlier keys, at the least height that holds both. All of
/// those are smaller, so the two overlap along one path.
template <class Word>
struct JoinPiece {
  NodeTable table;
  Subtree<Word> earlier_root;
  Subtree<Word>* root;  // of the piece, and then of all the keys

  KEYLINK_FN void operator()(u64 /*only*/) const {
    if (*table.made > table.budget) return;
    Subtree<Word> earlier = earlier_root, later = *root;
    while (earlier.height != later.height || apart(earlier.key, later.key, later.height)) {
      Subtree<Word>& lower = earlier.height < later.height ? earlier : later;
      const u64 content = u64{lower.node} << 32 * bit_of(lower.key, lower.height);
      lower.node = table.intern(content, ++lower.height);
    }
    later.node = unite(earlier.node, later.node, later.height);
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
  // A key takes room in the piece, and a word for meetings.
  const u64 bytes_each = sizeof(Word) + sizeof(u64);
  const u64 longest = std::min(context.scratch_limit() / 4 / bytes_each, u64{1} << 26);
  // Each piece brings the keys to 32 times as many.
  return std::min(std::max<u64>(31 * done, kFirstPiece), longest);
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
Reducer<Word>::Reducer(Context& context, u64 most_keys, u64 most_bytes)
    : forced_(context.options().layout == KEYLINK_LAYOUT_TRIE),
      most_nodes_(std::min({power_of_two_from(context.scratch_limit() / kScratchPerSlot + 1) / 4,
                            u64{1} << 29, most_nodes_within(most_bytes)})),
      slots_(power_of_two_from(2 * std::min(budget(most_keys), (most_keys + 4) * kWordBits<Word>))),
      contents_(context.filled<u64>(slots_, 0)),
      sizes_(context.scratch<u64>(slots_)),
      listed_(context.scratch<ListedNode>(slots_ / 2)),
      shared_state_(context.filled<State>(1, 0)) {
  context.fill(sizes_.get(), 0, sizeof(u64));
}

template <class Word>
bool Reducer<Word>::add(Context& context, const Word* keys, u64 count) {
  if (meetings_.size() < count) {
    meetings_ = {};
    meetings_ = context.filled<u64>(count, 0);
  }
  State* shared = shared_state_.get();
  const NodeTable table{{contents_.get(), sizes_.get()},
                        listed_.get(),
                        slots_ - 1,
                        &shared->made,
                        std::min(budget(count_ + count), slots_ / 2)};
  // A short piece is quickest with a thread for every key.
  const u32 team_keys = count <= kFirstPiece ? kBlockThreads : LeafList::kMostKeys;
  for_each_team(context, u32(divide_up(count, team_keys)), sizeof(LeafList),
                Climb<Word>{table, keys, u32(count), team_keys, meetings_.get(), &shared->root});
  if (count_ != 0) for_each(context, 1, JoinPiece<Word>{table, state_.root, &shared->root});
  const State state = context.read(shared);
  if (state.made > table.budget) return give_up(count_ + count);
  state_ = state;
  count_ += count;
  return true;
}

template <class Word>
Diagram<Word> Reducer<Word>::finish(Context& context) && {
  meetings_ = {};
  Diagram<Word> diagram = number_nodes<Word>(
      context, {{contents_.get(), sizes_.get()}, slots_, listed_.get(), state_.made}, state_.root,
      count_);
  contents_ = {};
  sizes_ = {};
  listed_ = {};
  return diagram;
}

template class Reducer<u64>;
template class Reducer<u128>;

}  // namespace keylink::host
