// An automaton over sites becomes the trie's diagram over bits, so no key is listed.
#include "rule/rule_index.hpp"

#include <unordered_map>

#include "immutable/ordered.hpp"
#include "layouts/trie/reducer.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

/// The nodes of a diagram, in host memory and in no order. Below `kLeafBits` a subtree is its
/// bitmap, and from there on the number of its node. Either way, 0 is the empty one.
class NodeList {
 public:
  /// The subtree of `height` with these two halves.
  u32 join(u32 height, u32 low, u32 high) {
    if (height < kLeafBits) return low | high << (1U << (height - 1));
    if (low == 0 && high == 0) return 0;
    const bool leaf = height == kLeafBits;
    const u64 content = leaf ? low | high << 16 : u64{high} << 32 | low;
    const auto [found, is_new] = (leaf ? leaves_ : parents_).try_emplace(content, sizes_.size());
    if (is_new) {
      listed_.push_back({found->second, height});
      contents_.push_back(content);
      sizes_.push_back(leaf ? device::count_ones(u32(content)) : sizes_[low] + sizes_[high]);
    }
    return found->second;
  }

  /// The subtree for a site of `bits` bits, whose values lead to `children` of `height`.
  u32 join_site(u32 height, u32 bits, std::vector<u32> children) {
    for (u32 top = height + 1; top <= height + bits; ++top) {
      const u64 parents = divide_up(children.size(), 2);
      children.resize(2 * parents);
      for (u64 i = 0; i < parents; ++i)
        children[i] = join(top, children[2 * i], children[2 * i + 1]);
      children.resize(parents);
    }
    return children.front();
  }

  /// The diagram of the keys under `root`, which has some, on the context's device.
  template <class Word>
  Diagram<Word> diagram(Context& context, Subtree<Word> root) const {
    // As the keys' own diagram does, it begins below the bits that all keys share.
    while (root.height > kLeafBits &&
           (u32(contents_[root.node]) == 0 || contents_[root.node] >> 32 == 0)) {
      const bool high = contents_[root.node] >> 32 != 0;
      root.node = u32(contents_[root.node] >> (high ? 32 : 0));
      root.key = root.key | device::to_word<Word>(u64{high}) << --root.height;
    }
    const auto contents = upload(context, contents_);
    const auto sizes = upload(context, sizes_);
    const auto listed = upload(context, listed_);
    return number_nodes(
        context, {{contents.get(), sizes.get()}, sizes_.size(), listed.get(), listed_.size()}, root,
        sizes_[root.node]);
  }

 private:
  template <class T>
  static Buffer<T> upload(Context& context, const std::vector<T>& items) {
    auto copy = context.scratch<T>(items.size());
    context.copy(copy.get(), context.device(), items.data(), Device::cpu(),
                 items.size() * sizeof(T));
    return copy;
  }

  std::unordered_map<u64, u32> leaves_, parents_;
  std::vector<u64> contents_{0};
  std::vector<u64> sizes_{0};
  std::vector<ListedNode> listed_;
};

/// A signed `key_type` sets the sign bit of every key, to make them ascend as unsigned words.
template <class Word>
Diagram<Word> diagram_of(Context& context, const Automaton& rule, u128 flip) {
  if (rule.start() == 0) return {};
  NodeList nodes;
  std::vector<u32> heights{0};
  for (const Site& site : rule.sites()) heights.push_back(heights.back() + site.bits);
  const auto subtrees = rule.fold<u32>({0, 1}, [&](u32 site, u32 state, const auto& below) {
    std::vector<u32> children(rule.sites()[site].values);
    for (u32 value = 0; value < children.size(); ++value)
      children[value] = below[rule.next(site, state, value)];
    return nodes.join_site(heights[site], rule.sites()[site].bits, std::move(children));
  });
  const u32 height = std::max(rule.bits(), kLeafBits);
  const u32 root = nodes.join_site(rule.bits(), height - rule.bits(), {subtrees.back()[1]});
  return nodes.diagram<Word>(context, {device::to_word<Word>(flip), height, root});
}

template <class Word>
keylink_table build_as(Context& context, const Automaton& rule, keylink_dtype key_type) {
  const u128 flip = flip_for(key_type, false);
  const Diagram<Word> diagram = diagram_of<Word>(context, rule, flip);
  // With so little structure, only the keys themselves tell whether a trie is worth a try.
  const bool lists_keys = diagram.count() <= Reducer<Word>::kKeysPerNode * diagram.node_count() ||
                          context.options().layout == KEYLINK_LAYOUT_SORTED;
  const OrderedInput<Word> input(context, diagram, key_type, flip, {});
  return lists_keys ? build_ordered(context, diagram, input)
                    : finish_ordered(context, diagram, &diagram, input);
}

}  // namespace

keylink_table build_from_rule(const Automaton& rule, keylink_dtype key_type,
                              keylink_options options) {
  check_key_type(key_type, "the keys");
  key_type = native(key_type);
  if (!is_integer(key_type) ||
      rule.bits() + u32(key_type.kind == KEYLINK_INT) > 8 * key_type.bytes) {
    fail(KEYLINK_TYPE_ERROR, "the rule's keys are integers of ", rule.bits(), " bits, which ",
         type_name(key_type), " cannot hold");
  }
  if (options.layout == KEYLINK_LAYOUT_HASHED) {
    fail(KEYLINK_UNSUITABLE_LAYOUT,
         "a rule's index is a trie or sorted; the hashed layout needs an array");
  }
  const auto [count, overflow] = rule.count();
  if (overflow || count > kMaxKeys) {
    fail(KEYLINK_INVALID_ARGUMENT, "the rule has ",
         overflow ? "2^128" : key_text(&count, dtype_of<__uint128_t>()),
         " keys, but a table holds at most ", kMaxKeys);
  }
  // If no trie can hold so many keys, an error is better than hours of listing them.
  if (count >> 32 != 0 && options.layout == KEYLINK_LAYOUT_AUTO)
    options.layout = KEYLINK_LAYOUT_TRIE;
  Context context(options, Device::cpu());
  keylink_table table = context.with_available_scratch([&] {
    return key_type.bytes == 16 ? build_as<u128>(context, rule, key_type)
                                : build_as<u64>(context, rule, key_type);
  });
  context.report(u64(count), u64(count));
  return table;
}

}  // namespace keylink::host
