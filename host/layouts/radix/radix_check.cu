#include "layouts/radix/radix_check.hpp"

#include <keylink/device/radix_tree.hpp>

#include "layouts/radix/radix_plan.hpp"
#include "table/checks.hpp"

namespace keylink::host {
namespace {

/// A parent's children are [first, end).
struct Children {
  u64 first, end;
};

KEYLINK_FN Children children_of(u64 entry) {
  return {entry >> 32, (entry >> 32) + device::count_ones(u32(entry))};
}

struct EntryChildren {
  device::Radix table;
  KEYLINK_FN Children operator()(u64 at) const { return children_of(table.entry(u32(at))); }
};

template <class Word>
struct LeafChildren {
  device::RadixTree table;
  KEYLINK_FN Children operator()(u64 at) const {
    const auto leaf = table.leaf<Word>(u32(at));
    u32 last = 0;
    leaf.each_slot([&](u32 rank, u64 distance) { last = distance != 0 ? rank : last; });
    return {leaf.position, u64{leaf.position} + last + 1};
  }
};

/// Requires that the children of `parents` are all of `children`, in order, and that the guide from
/// word `first_word` on names their parents.
template <class ChildrenOf>
void check_family(Context& context, const device::Radix& table, Children parents, Children children,
                  u64 first_word, const ChildrenOf& of) {
  reject_if_any(context, parents.end - parents.first, "its entries do not add up",
                [=] KEYLINK_LAMBDA(u64 i) {
                  const u64 at = parents.first + i;
                  return (i == 0 && of(at).first != children.first) ||
                         of(at).end != (at + 1 == parents.end ? children.end : of(at + 1).first);
                });
  const u64 count = children.end - children.first;
  reject_if_any(context, count == 0 ? 0 : device::radix_guide_words(count), "its guide misleads",
                [=] KEYLINK_LAMBDA(u64 word) {
                  const u64 at = device::load<u32>(table.common.address + table.guide +
                                                   4 * (first_word + word));
                  const u64 rank = word * device::kRadixGuideStep;
                  const u64 child = children.first + (rank < count ? rank : count - 1);
                  return at < parents.first || at >= parents.end || child < of(at).first ||
                         child >= of(at).end;
                });
}

void check_sparse_trie(Context& context, const device::Radix& table) {
  // Each level ends with the last child of the level above.
  const auto* entries = reinterpret_cast<const u64*>(table.common.address + device::kHeaderBytes);
  Children level{0, table.roots};
  for (u32 below = table.levels() - 1; below != 0; --below) {
    level = {level.end, children_of(context.read(entries + level.end - 1)).end};
    require(level.first < level.end && level.end <= table.entries, "its levels do not add up");
  }
  require(level.end == table.entries, "its levels do not add up");
  check_family(context, table, level, {0, table.common.count}, 0, EntryChildren{table});
  check_family(context, table, {0, level.first}, {table.roots, table.entries},
               device::radix_guide_words(table.common.count), EntryChildren{table});
}

template <class Word>
void check_radix_tree(Context& context, const device::RadixTree& table) {
  // Every step leads to a later entry, so every lookup ends.
  reject_if_any(context, table.entries, "an entry leads astray", [=] KEYLINK_LAMBDA(u64 at) {
    const u64 entry = table.entry(u32(at));
    const u32 link = device::top_bits(entry);
    const u64 first = link & device::kFirstChildMask;
    const u64 last = first + device::count_ones(u32(entry));
    return link >= device::kHasEntries ? first <= at || last >= table.entries
                                       : last >= table.leaf_count;
  });
  check_family(context, table, {0, table.leaf_count}, {0, table.common.count}, 0,
               LeafChildren<Word>{table});
}

bool is_tree(const Header& header) {
  return encoding_of(header.common()) == KEYLINK_ENCODING_RADIX_TREE;
}

}  // namespace

void check_radix_header(const Header& header) {
  const auto table = device::read_view<device::Radix>(header.view);
  require(table.root_shift % device::kDigitBits == 0 &&
              table.root_shift - 1 < word_bits_of(header) - 1 && table.roots - 1 < table.entries &&
              table.common.count - 1 < kMostRadixItems &&
              u64{table.gap_at} + table.gap_bits < word_bits_of(header),
          "its levels are impossible");
  require(
      holds_array(header, sizeof header, table.entries, 8) &&
          holds_array(header, table.guide,
                      is_tree(header) ? tree_guide_bytes(table) : sparse_guide_bytes(table), 1) &&
          (!is_tree(header) || holds_array(header, table.leaves, table.leaf_count, 32)),
      "its entries lie outside it");
}

void check_radix_arrays(Context& context, const keylink_table& loaded) {
  if (!is_tree(loaded.header)) return check_sparse_trie(context, loaded.view<device::Radix>());
  const auto table = loaded.view<device::RadixTree>();
  word_bits_of(loaded.header) == 128 ? check_radix_tree<u128>(context, table)
                                     : check_radix_tree<u64>(context, table);
}

}  // namespace keylink::host
