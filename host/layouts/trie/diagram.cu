#include "layouts/trie/diagram.hpp"

#include <cstddef>

#include <keylink/device/hash.hpp>

#include "runtime/primitives.hpp"
#include "runtime/teams.hpp"

namespace keylink::host {
namespace {

/// The key at `rank` under `root`, whose key is the prefix. If `path` is not null, the node at
/// height h goes to `path[h * stride]`.
template <class Word>
KEYLINK_FN Word unrank(Nodes nodes, const Subtree<Word>& root, u64 rank, u32* path, u64 stride) {
  u32 node = root.node;
  Word key{};
  for (u32 height = root.height;; --height) {
    if (path != nullptr) path[height * stride] = node;
    if (height == kLeafBits) break;
    const bool high = rank >= nodes.sizes[u32(nodes.contents[node])];
    rank -= nodes.descend(node, high);
    key = key << 1 | device::to_word<Word>(u64{high});
  }
  const u64 bit = device::select_bit(u32(nodes.contents[node]), u32(rank));
  return root.key | key << kLeafBits | device::to_word<Word>(bit);
}

/// Few keys get fewer samples, or choosing the levels would take longer than building them.
u64 samples_for(u64 keys) { return std::min(round_up(divide_up(keys, 256), kWarp), kMostSamples); }

/// The least position at which each node appears among the keys. Parents pass it on to their
/// children, one height at a time.
struct FirstPositions {
  NodesBySlot table;
  u32 root;
  u64* by_slot;  // `kNone` until a parent reaches the node

  KEYLINK_FN u64 of(u32 slot) const { return slot == root ? 0 : by_slot[slot]; }

  KEYLINK_FN void pass_on(ListedNode node, u32 height) const {
    if (node.height != height || of(node.slot) == kNone) return;
    for (const bool bit : {false, true}) {
      u32 child = node.slot;
      const u64 position = of(node.slot) + table.descend(child, bit);
      if (child != 0) atomic_lower(by_slot + child, position);
    }
  }
};

struct PassOnHeight : FirstPositions {
  u32 height;
  KEYLINK_FN void operator()(u64 j) const { pass_on(table.listed[j], height); }
};

struct PassOnAllHeights : FirstPositions {
  u32 top;
  KEYLINK_FN void operator()(const Team& team, u32 /*only*/) const {
    for (u32 height = top; height > kLeafBits; --height)
      team.each(0, u32(table.count), [&](u32 j) { pass_on(table.listed[j], height); });
  }
};

void find_first_positions(const Context& context, const FirstPositions& first, u32 top) {
  // One team takes a height of so few nodes in less time than a launch does.
  constexpr u64 kMostForTeam = 4096;
  if (first.table.count <= kMostForTeam)
    return for_each_team(context, 1, 0, PassOnAllHeights{first, top});
  for (u32 height = top; height > kLeafBits; --height)
    for_each(context, first.table.count, PassOnHeight{first, height});
}

/// A node is sorted by its height, and below that by its first position.
constexpr u32 kHeightShift = 40;

/// What the host needs of a diagram, in one buffer so that one wait brings it all. The sample's
/// keys follow this, and then its paths.
struct alignas(16) Summary {
  u32 begin[kWordBits<u128> + 2];
  u64 inverted_most_keys[kWordBits<u128> + 1];  // as complements, for `atomic_min`
};

template <class T>
std::vector<T> items_at(const std::vector<char>& bytes, u64 offset, u64 count) {
  const auto* first = reinterpret_cast<const T*>(bytes.data() + offset);
  return {first, first + count};
}

}  // namespace

template <class Word>
void Diagram<Word>::read(Context& context, u64 first, u64 length, Word* to) const {
  const Nodes all = nodes();
  const Subtree<Word> top = root;
  for_each(context, length,
           [=] KEYLINK_LAMBDA(u64 i) { to[i] = unrank<Word>(all, top, first + i, nullptr, 0); });
}

template <class Word>
Diagram<Word> number_nodes(Context& context, const NodesBySlot& table, const Subtree<Word>& root,
                           u64 key_count) {
  const u32 top = root.height;
  const u32 unreached = top + 1;  // as a height, which sorts such nodes last
  const u64 count = table.count;
  const auto first_buffer = context.filled<u64>(table.slots, 0xff);
  const FirstPositions first{table, root.node, first_buffer.get()};
  find_first_positions(context, first, top);

  PairBuffers<u64> buffers(context, count, 1);
  const Pairs<u64> unsorted = buffers.pairs();
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 j) {
    const ListedNode node = table.listed[j];
    const u64 position = first.of(node.slot);
    unsorted.keys[j] = position == kNone ? u64{unreached} << kHeightShift
                                         : u64{node.height} << kHeightShift | position;
    unsorted.values[j] = node.slot;
  });
  sort(context, buffers.pairs(), count, 0, 64 - kHeightShift - bit_width(u64{unreached}));
  const u64* order = buffers.pairs().keys;
  const u32* slot_of = buffers.pairs().values;

  const u64 samples = samples_for(key_count);
  const u64 paths_at = sizeof(Summary) + samples * sizeof(u128);
  const auto summary_buffer =
      context.filled<char>(paths_at + samples * unreached * sizeof(u32), 0xff);
  auto* summary = reinterpret_cast<Summary*>(summary_buffer.get());
  u64* number = first_buffer.get();
  for_each(context, std::max<u64>(count, unreached + 1), [=] KEYLINK_LAMBDA(u64 i) {
    if (i == 0) number[0] = 0;
    if (i < count) number[slot_of[i]] = i + 1;
    if (i > unreached) return;
    summary->begin[i] =
        1 + u32(first_where(0, count, [&](u64 j) { return order[j] >> kHeightShift >= i; }));
  });

  Diagram<Word> diagram;
  diagram.contents = context.scratch<u64>(count + 1);
  diagram.sizes = context.scratch<u64>(count + 1);
  const Nodes nodes = diagram.nodes();
  for_each(context, count + 1, [=] KEYLINK_LAMBDA(u64 node) {
    nodes.contents[node] = nodes.sizes[node] = 0;
    const u64 height = node == 0 ? unreached : order[node - 1] >> kHeightShift;
    if (height == unreached) return;
    const u64 content = table.contents[slot_of[node - 1]];
    nodes.contents[node] =
        height == kLeafBits ? u32(content) : number[content >> 32] << 32 | number[u32(content)];
    nodes.sizes[node] = table.sizes[slot_of[node - 1]];
    atomic_min(summary->inverted_most_keys + height, ~nodes.sizes[node]);
  });

  const Word prefix = root.key >> (top - 1) >> 1 << (top - 1) << 1;
  auto* drawn = reinterpret_cast<u128*>(summary + 1);
  auto* paths = reinterpret_cast<u32*>(drawn + samples);
  for_each(context, samples, [=] KEYLINK_LAMBDA(u64 i) {
    drawn[i] =
        device::to_word<u128>(unrank<Word>(nodes, {prefix, top, summary->begin[top]},
                                           device::mix(i + 1) % key_count, paths + i, samples));
  });

  const std::vector<char> bytes = context.read(summary_buffer.get(), summary_buffer.size());
  diagram.begin = items_at<u32>(bytes, offsetof(Summary, begin), unreached + 1);
  diagram.most_keys = items_at<u64>(bytes, offsetof(Summary, inverted_most_keys), unreached);
  for (u64& keys : diagram.most_keys) keys = ~keys;
  diagram.sample = {items_at<u128>(bytes, sizeof(Summary), samples),
                    items_at<u32>(bytes, paths_at, samples * unreached)};
  diagram.key_count = key_count;
  diagram.root = {prefix, top, key_count == 0 ? 0 : diagram.begin[top]};
  return diagram;
}

template struct Diagram<u64>;
template struct Diagram<u128>;
template Diagram<u64> number_nodes(Context&, const NodesBySlot&, const Subtree<u64>&, u64);
template Diagram<u128> number_nodes(Context&, const NodesBySlot&, const Subtree<u128>&, u64);

}  // namespace keylink::host
