// Builds the sorted layout in two sweeps: one counts the keys that spill, and one writes the block.
// Each takes a piece of the keys at a time, with enough of their neighbours to tell a crowded
// bucket.
#include "layouts/sorted/sorted.hpp"

#include "arrays/key_pieces.hpp"
#include "arrays/stored.hpp"
#include "layouts/sorted/sorted_plan.hpp"
#include "runtime/parallel.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {
namespace {

/// The neighbours read on each side of a piece: more than any bucket holds, so that every bucket
/// that touches the piece can be judged crowded or not.
constexpr u64 kHalo = 256;

/// Calls `put(index, bits)` with what a field adds to each word that it touches.
template <class Word, class Put>
KEYLINK_FN void write_field(u64 at, Word value, u32 width, const Put& put) {
  for (u32 done = 0; done < width;) {
    const u32 skip = (at + done) % 64;
    const u32 length = width - done < 64 - skip ? width - done : 64 - skip;
    put((at + done) / 64, (device::low_word(value >> done) & device::ones(length)) << skip);
    done += length;
  }
}

template <class Word>
struct Piece : KeyPiece<Word> {
  device::Sorted table;

  KEYLINK_FN Word distance(u64 position) const {
    return (*this)[position] - device::to_word<Word>(table.least);
  }
  KEYLINK_FN u64 bucket(u64 position) const {
    return device::low_word(distance(position) >> table.suffix_bits);
  }
  /// Whether the key at `position` is in bucket `index`. A position beyond either end is in none.
  KEYLINK_FN bool in(u64 index, u64 position) const {
    return position < table.common.count && bucket(position) == index;
  }
};

template <class Word>
struct FlagSpills {
  Piece<Word> piece;
  u32 capacity;
  u8* flags;

  KEYLINK_FN void operator()(u64 i) const {
    const u64 position = piece.first + i;
    const u64 index = piece.bucket(position);
    u64 head = position - piece.table.kept;
    const bool beyond_kept = piece.in(index, head);
    while (beyond_kept && position - head < capacity && piece.in(index, head - 1)) --head;
    flags[i] = beyond_kept && piece.in(index, head + capacity);
  }
};

template <class Word>
struct WriteBucket {
  Piece<Word> piece;
  u32 capacity;
  u64 first_bucket;

  KEYLINK_FN void operator()(u64 i) const {
    const device::Sorted& table = piece.table;
    const u64 index = first_bucket + i;
    const u64 head =
        first_where(piece.first, piece.end, [&](u64 at) { return piece.bucket(at) >= index; });
    const bool crowded = piece.in(index, head + capacity);
    const u32 most = crowded ? table.kept : capacity;
    const u32 start = crowded ? table.kept_start() : table.head_bits();
    u64 words[4] = {};
    u32 count = 0;
    for (; count < most && piece.in(index, head + count); ++count) {
      write_field(start + count * table.suffix_bits, piece.distance(head + count),
                  table.suffix_bits, [&](u64 word, u64 bits) { words[word] |= bits; });
    }
    words[0] |= (crowded ? device::ones(table.count_bits) : count) << table.position_bits | head;
    store_sector(reinterpret_cast<u64*>(table.bucket_address(index)), words);
  }
};

/// A bucket's first and last spilled keys also tell it where its spill begins and ends.
template <class Word>
struct WriteSpill {
  Piece<Word> piece;
  const u32* chosen;
  u64 spilled_before;

  KEYLINK_FN void operator()(u64 j) const {
    const device::Sorted& table = piece.table;
    const u64 position = piece.first + chosen[j];
    const u64 index = piece.bucket(position);
    const u64 slot = spilled_before + j;
    const auto into = [](u64 address) {
      return [=](u64 word, u64 bits) { atomic_or(reinterpret_cast<u64*>(address) + word, bits); };
    };
    write_field(slot * table.suffix_bits, piece.distance(position), table.suffix_bits,
                into(table.spilled().address));
    const auto into_bucket = into(table.bucket_address(index));
    if (!piece.in(index, position - table.kept - 1)) {
      write_field(table.head_bits(), slot, table.position_bits, into_bucket);
    }
    if (!piece.in(index, position + 1)) {
      write_field(table.head_bits() + table.position_bits, slot + 1, table.position_bits,
                  into_bucket);
    }
  }
};

template <class Word>
struct WriteGuide {
  Piece<Word> piece;
  u64 first_word;

  KEYLINK_FN void operator()(u64 i) const {
    const device::Sorted& table = piece.table;
    const u64 position = (first_word + i) * device::kSortedGuideStep;
    reinterpret_cast<u64*>(table.common.address + table.guide)[first_word + i] =
        position < table.common.count ? piece.bucket(position) : table.buckets - 1;
  }
};

template <class Word>
class Sweeper {
 public:
  Sweeper(Context& context, const OrderedKeys<Word>& keys)
      : context_(context),
        pieces_(context, keys, kHalo, sizeof(u8) + sizeof(u32)),
        flags_(context.scratch<u8>(pieces_.length())),
        chosen_(context.scratch<u32>(pieces_.length())) {}

  /// Returns the keys that spill, and writes the block if `table` has an address.
  u64 sweep(const device::Sorted& table) {
    const u64 count = table.common.count;
    const bool writes = table.common.address != 0;
    u64 spilled = 0;
    u64 next_bucket = 0;
    pieces_.each([&](const KeyPiece<Word>& keys) {
      context_.report(writes ? (count + keys.first) / 2 : keys.first / 2, count);
      const Piece<Word> piece{keys, table};
      const u64 length = keys.end - keys.first;
      for_each(context_, length, FlagSpills<Word>{piece, capacity_of(table), flags_.get()});
      const u64 found = select(context_, flags_.get(), length, chosen_.get());
      if (writes) write(piece, found, spilled, next_bucket);
      spilled += found;
    });
    return spilled;
  }

 private:
  void write(const Piece<Word>& piece, u64 spills, u64 spilled_before, u64& next_bucket) {
    const device::Sorted& table = piece.table;
    const Word last = context_.read(&piece[piece.end - 1]);
    const u64 end_bucket =
        device::low_word((last - device::to_word<Word>(table.least)) >> table.suffix_bits) + 1;
    for_each(context_, end_bucket - next_bucket,
             WriteBucket<Word>{piece, capacity_of(table), next_bucket});
    next_bucket = end_bucket;
    for_each(context_, spills, WriteSpill<Word>{piece, chosen_.get(), spilled_before});
    const u64 first_word = divide_up(piece.first, device::kSortedGuideStep);
    const u64 end_word =
        divide_up(piece.end, device::kSortedGuideStep) + (piece.end == table.common.count ? 1 : 0);
    for_each(context_, end_word - first_word, WriteGuide<Word>{piece, first_word});
  }

  Context& context_;
  KeyPieces<Word> pieces_;
  Buffer<u8> flags_;
  Buffer<u32> chosen_;
};

/// A spilled key costs a read, or if its bucket spills many sectors, a binary search over them.
u64 count_spill_reads(Context& context, const device::Sorted& table, u64 spilled) {
  const auto buffer = context.filled<u64>(1, 0);
  u64* more = buffer.get();
  for_each(context, table.buckets, [=] KEYLINK_LAMBDA(u64 index) {
    const auto bucket = table.bucket(index);
    const u64 keys = bucket.crowded ? table.spill_end(bucket) - table.spill_begin(bucket) : 0;
    const u32 steps = bit_width(keys * table.suffix_bits / 512);
    if (steps != 0) atomic_add(more, keys * steps);
  });
  return spilled + context.read(more);
}

template <class Word>
device::Sorted format_for(const OrderedInput<Word>& input, u32 coarser) {
  const u64 count = input.contents.count;
  const u128 range = device::to_word<u128>(input.greatest - input.least);
  const u32 bits = uniform_suffix_bits(count, range, kWordBits<Word>) + coarser;
  device::Sorted table = sorted_format(count, range, std::min(bits, kWordBits<Word> - 1));
  table.common.count = count;
  table.flip = input.flip;
  table.least = device::to_word<u128>(input.least);
  return table;
}

}  // namespace

template <class Word>
u64 least_sorted_bytes(const OrderedInput<Word>& input) {
  return format_for(input, 0).buckets * 32 + guide_bytes(input.contents.count);
}

template <class Word>
Spills count_spills(Context& context, const OrderedKeys<Word>& keys,
                    const OrderedInput<Word>& input) {
  const device::Sorted table = format_for(input, 0);
  return {Sweeper<Word>(context, keys).sweep(table), uniform_spills(table)};
}

template <class Word>
keylink_table build_sorted(Context& context, const OrderedKeys<Word>& keys,
                           const OrderedInput<Word>& input, u64 spilled) {
  Sweeper<Word> sweeper(context, keys);
  device::Sorted table = format_for(input, 0);
  if (spilled > keys.count() / 2) {
    // Skewed keys leave most buckets empty, so a quarter as many serve nearly as well.
    table = format_for(input, 2);
    spilled = sweeper.sweep(table);
  }
  BlockWriter block(context, input.contents,
                    layout_for(input.contents.key_type, KEYLINK_ENCODING_SORTED),
                    table.buckets * 32);
  table.spill = block.reserve(spill_bytes(spilled, table.suffix_bits));
  table.guide = block.reserve(guide_bytes(keys.count()));
  block.reserve_values();
  block.allocate();
  table.common = block.common();
  sweeper.sweep(table);
  store_values(context, table.common, input.values);
  block.header().spilled = spilled;
  block.header().spill_reads = count_spill_reads(context, table, spilled);
  return block.finish(table);
}

template u64 least_sorted_bytes(const OrderedInput<u64>&);
template u64 least_sorted_bytes(const OrderedInput<u128>&);
template Spills count_spills(Context&, const OrderedKeys<u64>&, const OrderedInput<u64>&);
template Spills count_spills(Context&, const OrderedKeys<u128>&, const OrderedInput<u128>&);
template keylink_table build_sorted(Context&, const OrderedKeys<u64>&, const OrderedInput<u64>&,
                                    u64);
template keylink_table build_sorted(Context&, const OrderedKeys<u128>&, const OrderedInput<u128>&,
                                    u64);

}  // namespace keylink::host
