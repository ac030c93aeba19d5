// A sweep over the keys sets the bitmaps, and a prefix sum of their ones gives the first children.
#include "layouts/radix/sparse_trie.hpp"

#include "arrays/stored.hpp"
#include "layouts/radix/radix_sweep.hpp"

namespace keylink::host {
namespace {

template <class Word>
struct MarkDigits : Tile<Word> {
  static constexpr u64 kHalo = 1;

  /// A key adds a child at the level where it parts from the key before, and at each below.
  KEYLINK_FN void run() const {
    const u32 top = this->table.levels() - 1;
    if (!this->writes()) return count(top);
    for (u64 position = this->begin; position < this->end; ++position) {
      for (u32 level = std::min(this->parting(position), top);; --level) {
        this->set_bits(position, level + 1, this->digit_bit(position, level));
        if (level == 0) break;
        ++this->next(level);
      }
    }
  }

  /// Counts each key at its highest level only, and then adds each level to the one below.
  KEYLINK_FN void count(u32 top) const {
    for (u64 position = this->begin; position < this->end; ++position)
      ++this->next(std::min(this->parting(position), top));
    for (u32 level = top; level != 0; --level) this->next(level - 1) += this->next(level);
  }
};

struct CountChildren {
  const u64* entries;
  u64* sums;
  KEYLINK_FN void operator()(u64 i) const { sums[i] = device::count_ones(u32(entries[i])); }
};

/// Entries [begin, end), whose children are numbered from `base` and have one guide.
struct Parents {
  u64 begin, end;
  u64 base, children;
  u32* guide;
};

struct LinkChildren {
  Parents parents;
  u64* entries;
  const u64* sums;
  u64 first_entry;
  u64 children_before;

  KEYLINK_FN void operator()(u64 i) const {
    u64& entry = entries[first_entry + i];
    const u32 count = device::count_ones(u32(entry));
    const u64 first = children_before + sums[i] - count;
    entry |= (parents.base + first) << 32;
    write_guide(parents.guide, first_entry + i, first, count, parents.children);
  }
};

void link_children(Context& context, u64* entries, const Parents& parents) {
  const auto sums = context.scratch<u64>(
      std::min({parents.end - parents.begin, context.scratch_limit() / 32, u64{1} << 26}));
  u64 before = 0;
  for (u64 first = parents.begin; first < parents.end; first += sums.size()) {
    context.poll();
    const u64 length = std::min(sums.size(), parents.end - first);
    for_each(context, length, CountChildren{entries + first, sums.get()});
    queue_running_sum(context, sums.get(), length);
    for_each(context, length, LinkChildren{parents, entries, sums.get(), first, before});
    if (first + length < parents.end) before += context.read(sums.get() + length - 1);
  }
}

}  // namespace

template <class Word>
std::optional<RadixPlan> plan_sparse_trie(const OrderedInput<Word>& input, u64 free_bytes) {
  // A level's size does not depend on the root above it, so one sweep serves every depth.
  const u32 deepest =
      std::min(bit_width(input.greatest - input.least) / device::kDigitBits + 1, kMostLevels<Word>);
  const std::vector<u64> sizes = count_entries<MarkDigits<Word>>(input, *root_for(input, deepest));

  std::vector<RadixPlan> plans;
  u64 least_bytes = kNone;
  for (u32 levels = 1; levels <= deepest; ++levels) {
    const auto root = root_for(input, levels);
    auto plan = root ? plan_entries(*root, sizes, kMostRadixItems) : std::nullopt;
    if (!plan) continue;
    plan->bytes += sparse_guide_bytes(plan->table);
    least_bytes = std::min(least_bytes, plan->bytes);
    plans.push_back(*plan);
  }
  for (const RadixPlan& plan : plans) {
    if (plan.bytes <= std::max(least_bytes + least_bytes / 8, free_bytes)) return plan;
  }
  return std::nullopt;
}

template <class Word>
keylink_table build_sparse_trie(Context& context, const OrderedKeys<Word>& keys,
                                const OrderedInput<Word>& input, const RadixPlan& plan) {
  device::Radix table = plan.table;
  BlockWriter block(context, input.contents,
                    layout_for(input.contents.key_type, KEYLINK_ENCODING_SPARSE_TRIE), 0);
  // The entries are reserved like any other array, so that they begin as zeros.
  const u64 entries_offset = block.reserve(8 * u64{table.entries});
  table.guide = block.reserve(sparse_guide_bytes(table));
  block.reserve_values();
  block.allocate();
  table.common = block.common();
  sweep_tiles<MarkDigits<Word>>(context, keys, table, plan.level_begin);

  auto* entries = block.at<u64>(entries_offset);
  auto* guide = block.at<u32>(table.guide);
  const u64 last_level = plan.level_begin[1];
  link_children(context, entries, {last_level, table.entries, 0, keys.count(), guide});
  link_children(context, entries,
                {0, last_level, table.roots, table.entries - table.roots,
                 guide + device::radix_guide_words(keys.count())});
  store_values(context, table.common, input.values);
  block.header().spill_reads = (table.levels() - 1) * keys.count();
  return block.finish(table);
}

template std::optional<RadixPlan> plan_sparse_trie(const OrderedInput<u64>&, u64);
template std::optional<RadixPlan> plan_sparse_trie(const OrderedInput<u128>&, u64);
template keylink_table build_sparse_trie(Context&, const OrderedKeys<u64>&,
                                         const OrderedInput<u64>&, const RadixPlan&);
template keylink_table build_sparse_trie(Context&, const OrderedKeys<u128>&,
                                         const OrderedInput<u128>&, const RadixPlan&);

}  // namespace keylink::host
