#include "layouts/trie/diagram.hpp"

#include <keylink/device/hash.hpp>

#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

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

/// Lowers `first[slot]` to the least position at which each of the live nodes appears.
void find_first_appearances(Context& context, Nodes table, const u32* live, const u8* live_heights,
                            u64 count, u32 top, u64* first) {
  for (u32 height = top; height > kLeafBits; --height) {
    for_each(context, count, [=] KEYLINK_LAMBDA(u64 j) {
      if (live_heights[j] != height || first[live[j]] == kNone) return;
      for (const bool bit : {false, true}) {
        u32 child = live[j];
        const u64 position = first[child] + table.descend(child, bit);
        if (child != 0) atomic_min(first + child, position);
      }
    });
  }
}

Buffer<u32> list_live_slots(Context& context, Nodes table, u64 slots, u64& count) {
  const auto used = context.scratch<u8>(slots);
  u8* flags = used.get();
  for_each(context, slots,
           [=] KEYLINK_LAMBDA(u64 slot) { flags[slot] = table.contents[slot] != 0; });
  auto live = context.scratch<u32>(slots);
  count = select(context, flags, slots, live.get());
  return live;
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
typename Diagram<Word>::Sample Diagram<Word>::sample(Context& context, u64 samples) const {
  const auto key_buffer = context.scratch<Word>(samples);
  const auto path_buffer = context.filled<u32>(samples * (root.height + 1), 0);
  Word* keys = key_buffer.get();
  u32* paths = path_buffer.get();
  const Nodes all = nodes();
  const Subtree<Word> top = root;
  const u64 range = key_count;
  for_each(context, samples, [=] KEYLINK_LAMBDA(u64 i) {
    keys[i] = unrank<Word>(all, top, device::mix(i + 1) % range, paths + i, samples);
  });
  return {context.read(keys, samples), context.read(paths, path_buffer.size())};
}

template <class Word>
Diagram<Word> number_nodes(Context& context, Nodes table, const u8* heights, u64 slots,
                           const Subtree<Word>& root) {
  constexpr u32 kHeightShift = 40;
  const u32 top = root.height;
  const u32 unreached = top + 1;
  u64 count = 0;
  const auto live_buffer = list_live_slots(context, table, slots, count);
  const auto height_buffer = context.scratch<u8>(count);
  const auto first_buffer = context.filled<u64>(slots, 0xff);
  const u32* live = live_buffer.get();
  u8* live_heights = height_buffer.get();
  u64* first = first_buffer.get();
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 j) { live_heights[j] = heights[live[j]]; });
  context.fill(first + root.node, 0, sizeof *first);
  find_first_appearances(context, table, live, live_heights, count, top, first);

  PairBuffers<u64> buffers(context, count, 2);
  const Pairs<u64> unsorted = buffers.pairs();
  for_each(context, count, [=] KEYLINK_LAMBDA(u64 j) {
    const u64 position = first[live[j]];
    unsorted.keys[j] = position == kNone ? u64{unreached} << kHeightShift
                                         : u64{live_heights[j]} << kHeightShift | position;
    reinterpret_cast<u64*>(unsorted.values)[j] = live[j];
  });
  sort(context, buffers.pairs(), count);
  const u64* order = buffers.pairs().keys;
  const u64* slot_of = reinterpret_cast<const u64*>(buffers.pairs().values);

  const auto begin_buffer = context.scratch<u32>(unreached + 1);
  u32* begin = begin_buffer.get();
  for_each(context, unreached + 1, [=] KEYLINK_LAMBDA(u64 height) {
    begin[height] =
        1 + u32(first_where(0, count, [&](u64 j) { return order[j] >> kHeightShift >= height; }));
  });
  Diagram<Word> diagram;
  diagram.begin = context.read(begin, unreached + 1);
  const u64 reached = diagram.begin.back() - 1;
  diagram.contents = context.filled<u64>(reached + 1, 0);
  diagram.sizes = context.filled<u64>(reached + 1, 0);

  u64* number = first;
  context.fill(number, 0, sizeof *number);
  for_each(context, reached, [=] KEYLINK_LAMBDA(u64 j) { number[slot_of[j]] = j + 1; });
  const Nodes nodes = diagram.nodes();
  // These are kept as complements, for `atomic_min`.
  const auto most_buffer = context.filled<u64>(top + 1, 0xff);
  u64* most = most_buffer.get();
  for_each(context, reached, [=] KEYLINK_LAMBDA(u64 j) {
    const u64 height = order[j] >> kHeightShift;
    const u64 content = table.contents[slot_of[j]];
    nodes.contents[j + 1] =
        height == kLeafBits ? u32(content) : number[content >> 32] << 32 | number[u32(content)];
    nodes.sizes[j + 1] = table.sizes[slot_of[j]];
    atomic_min(most + height, ~nodes.sizes[j + 1]);
  });
  diagram.most_keys = context.read(most, top + 1);
  for (u64& keys : diagram.most_keys) keys = ~keys;
  diagram.key_count = diagram.most_keys[top];
  const Word prefix = root.key >> (top - 1) >> 1 << (top - 1) << 1;
  diagram.root = {prefix, top, diagram.key_count == 0 ? 0 : diagram.begin[top]};
  return diagram;
}

template struct Diagram<u64>;
template struct Diagram<u128>;
template Diagram<u64> number_nodes(Context&, Nodes, const u8*, u64, const Subtree<u64>&);
template Diagram<u128> number_nodes(Context&, Nodes, const u8*, u64, const Subtree<u128>&);

}  // namespace keylink::host
