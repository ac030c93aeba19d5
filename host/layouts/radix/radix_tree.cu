// The keys that share all their digits from some level up are a group. A group that does not fit a
// leaf gets an entry, and splits by its next digit. Neighbouring groups under one entry that each
// fit a leaf are a run, and share leaves where they can. A key's dozen neighbours tell whether a
// run begins at it, so each thread finds and writes the runs that begin in its tile.
#include "layouts/radix/radix_tree.hpp"

#include <keylink/device/radix_tree.hpp>

#include "arrays/stored.hpp"
#include "layouts/radix/radix_sweep.hpp"

namespace keylink::host {
namespace {

/// The keys for each entry of the root, at least. Even if every such entry then has a leaf to
/// itself, the two cost under a byte a key.
constexpr u64 kKeysPerRoot = 64;

template <class Word>
struct WriteRuns : Tile<Word> {
  using Leaf = device::RadixLeaf<Word>;
  using Tile<Word>::keys, Tile<Word>::table, Tile<Word>::next, Tile<Word>::parting;

  static constexpr u32 kMostInLeaf = 1 + 2 * Leaf::kWords;
  /// A run of 32 full leaves, and the group that ends it.
  static constexpr u64 kHalo = u64{33} * kMostInLeaf + 2;

  KEYLINK_FN void run() const {
    u64 position = this->begin;
    while (position < this->end && !begins_run(position)) ++position;
    while (position < this->end) position = add_run(position);
  }

 private:
  /// The width of the distances in a leaf of keys [first, end), or 0 if no leaf holds them. The
  /// narrower ones lose a bit to the tag.
  KEYLINK_FN u32 width_for(u64 first, u64 end) const {
    const u32 bits = bit_width(keys[end - 1] - keys[first]);
    const u64 distances = end - first - 1;
    if (distances <= Leaf::kWords / 2) return bits <= 64 ? 64 : 0;
    if (distances <= Leaf::kWords) return bits < 32 ? 32 : 0;
    return distances < kMostInLeaf && bits < 16 ? 16 : 0;
  }
  KEYLINK_FN bool fits(u64 first, u64 end) const { return width_for(first, end) != 0; }

  /// Whether two keys are in one group of `level`. Unlike `parting`, this adds the gap to the level
  /// and does not take it from each key's bit, so that the loops below do so only once.
  KEYLINK_FN bool share_group(u64 one, u64 other, u32 level) const {
    const u32 bits = level * device::kDigitBits;
    return bit_width(keys[one] ^ keys[other]) <=
           (bits <= table.gap_at ? bits : bits + table.gap_bits);
  }

  // These two stop early in a group that is too large for a leaf.
  KEYLINK_FN u64 group_end(u64 first, u32 level) const {
    const u64 most = std::min(first + kMostInLeaf + 1, table.common.count);
    u64 end = first + 1;
    while (end < most && share_group(first, end, level)) ++end;
    return end;
  }
  KEYLINK_FN u64 group_begin(u64 end, u32 level) const {
    u64 first = end - 1;
    while (end - first <= kMostInLeaf && first != 0 && share_group(first - 1, first, level))
      --first;
    return first;
  }

  KEYLINK_FN bool begins_run(u64 position) const {
    const u32 level = parting(position);
    return level == table.levels() || !fits(group_begin(position, level), position) ||
           !fits(position, group_end(position, level));
  }

  /// Returns where the run ends.
  KEYLINK_FN u64 add_run(u64 first) const {
    const u32 top = parting(first);
    u32 level = top < table.levels() ? top : top - 1;
    while (!fits(first, group_end(first, level))) --level;

    u64 entry = next(0) << 32;
    u64 leaf_first = first;
    u64 end = first;
    do {
      const u64 further = group_end(end, level);
      if (!fits(end, further)) break;
      if (!fits(leaf_first, further)) {
        add_leaf(leaf_first, end);
        entry |= this->digit_bit(end, level);
        leaf_first = end;
      }
      end = further;
    } while (parting(end) == level);
    add_leaf(leaf_first, end);

    // A run that is all of its parent's keys takes the parent's place.
    const bool alone = top > level && parting(end) > level;
    const u32 own_level = alone ? level + 1 : level;
    add_entries(first, top, own_level, alone ? entry : entry | u64{device::kSameDigit} << 32);
    // The root needs no counter, so its counter sums the entries that each key's lookup reads.
    next(table.levels()) += (end - first) * (table.levels() - own_level + 1);
    return end;
  }

  /// Adds the path of the key at `first`, from level `top` down to `entry` at level `bottom`.
  KEYLINK_FN void add_entries(u64 first, u32 top, u32 bottom, u64 entry) const {
    if (top != table.levels()) this->set_bits(first, top + 1, this->digit_bit(first, top));
    for (u32 level = top; level >= bottom; --level) {
      if (level != table.levels()) ++next(level);
      this->set_bits(first, level,
                     level == bottom ? entry : (device::kHasEntries | next(level - 1)) << 32);
    }
  }

  KEYLINK_FN void add_leaf(u64 first, u64 end) const {
    const u64 index = next(0)++;
    if (!this->writes()) return;
    const u32 width = width_for(first, end);
    Leaf leaf{this->path(first), u32(first), {width == 16 ? device::kHalfWidth : 0}};
    for (u32 slot = 0; first + slot + 1 < end; ++slot) {
      const u64 distance = device::low_word(keys[first + slot + 1] - keys[first]);
      const u32 bit = slot * width + (width == 64 ? 32 : 0);
      leaf.words[bit / 32] |= u32(distance) << bit % 32;
      if (width == 64) leaf.words[bit / 32 + 1] = u32(distance >> 32);
    }
    u64 words[4];
    device::copy_bytes(words, &leaf, sizeof words);
    store_sector(reinterpret_cast<u64*>(table.common.address + table.leaves) + 4 * index, words);
    write_guide(reinterpret_cast<u32*>(table.common.address + table.guide), index, first,
                end - first, table.common.count);
  }
};

/// Gathers the bits in which any key differs from the one before.
template <class Word>
struct NoteDifferences {
  static constexpr u64 kKeysEach = 8;

  KeyPiece<Word> keys;
  u128* differing;

  KEYLINK_FN void operator()(u64 share) const {
    const u64 first = keys.first + share * kKeysEach;
    Word bits{};
    for (u64 i = first == 0 ? 1 : first; i < std::min(first + kKeysEach, keys.end); ++i)
      bits = bits | (keys[i] ^ keys[i - 1]);
    // A stale word only costs an atomic, so most threads need no more than their cache.
    const u128 found = device::to_word<u128>(bits);
    if ((found.low & ~peek(&differing->low)) != 0) atomic_or(&differing->low, found.low);
    if ((found.high & ~peek(&differing->high)) != 0) atomic_or(&differing->high, found.high);
  }
};

/// The longest run of shared bits that has differing bits on both sides.
template <class Word>
Gap find_gap(Context& context, const OrderedKeys<Word>& keys) {
  const auto buffer = context.filled<u128>(1, 0);
  KeyPieces<Word>(context, keys, 1, 0).each([&](const KeyPiece<Word>& piece) {
    context.poll();
    for_each(context, divide_up(piece.end - piece.first, NoteDifferences<Word>::kKeysEach),
             NoteDifferences<Word>{piece, buffer.get()});
  });
  const u128 differing = context.read(buffer.get());
  Gap longest;
  for (u32 bit = 0, after = 0; bit < kWordBits<Word>; ++bit) {
    if (((differing >> bit).low & 1) == 0) continue;
    if (after != 0 && bit - after > longest.bits) longest = {after, bit - after};
    after = bit + 1;
  }
  return longest;
}

}  // namespace

template <class Word>
std::optional<RadixPlan> plan_radix_tree(const OrderedInput<Word>& input) {
  const Gap gap = find_gap(input.planner, input.keys);
  u32 levels = kMostLevels<Word>;
  for (; levels > 1; --levels) {
    const auto larger = root_for(input, levels - 1, gap);
    if (!larger || larger->roots > input.keys.count() / kKeysPerRoot) break;
  }
  const device::Radix root = *root_for(input, levels, gap);
  const std::vector<u64> sizes = count_entries<WriteRuns<Word>>(input, root);
  auto plan = plan_entries(root, sizes, device::kFirstChildMask);
  if (!plan || sizes[0] > device::kFirstChildMask) return std::nullopt;
  plan->table.leaf_count = u32(sizes[0]);
  plan->entry_reads = sizes.back();
  plan->bytes += 32 * sizes[0] + tree_guide_bytes(root);
  return plan;
}

template <class Word>
keylink_table build_radix_tree(Context& context, const OrderedKeys<Word>& keys,
                               const OrderedInput<Word>& input, const RadixPlan& plan) {
  device::Radix table = plan.table;
  BlockWriter block(context, input.contents,
                    layout_for(input.contents.key_type, KEYLINK_ENCODING_RADIX_TREE), 0);
  // The entries are reserved like any other array, so that they begin as zeros. An entry of the
  // root with no keys stays so, and leads to the first leaf.
  block.reserve(8 * u64{table.entries});
  table.leaves = block.reserve(32 * u64{table.leaf_count});
  table.guide = block.reserve(tree_guide_bytes(table));
  block.reserve_values();
  block.allocate();
  table.common = block.common();
  sweep_tiles<WriteRuns<Word>>(context, keys, table, plan.level_begin);
  block.header().spill_reads = plan.entry_reads;
  store_values(context, table.common, input.values);
  return block.finish(table);
}

template std::optional<RadixPlan> plan_radix_tree(const OrderedInput<u64>&);
template std::optional<RadixPlan> plan_radix_tree(const OrderedInput<u128>&);
template keylink_table build_radix_tree(Context&, const OrderedKeys<u64>&, const OrderedInput<u64>&,
                                        const RadixPlan&);
template keylink_table build_radix_tree(Context&, const OrderedKeys<u128>&,
                                        const OrderedInput<u128>&, const RadixPlan&);

}  // namespace keylink::host
