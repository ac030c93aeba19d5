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

/// Adds up to the keys that `FlagSpills` flags, without its search for a bucket's first key. Each
/// key beyond a bucket's capacity counts itself. The first such key also counts those before it
/// that a crowded bucket has no room to keep.
template <class Word>
struct CountSpills {
  Piece<Word> piece;
  u32 capacity;

  KEYLINK_FN u32 operator()(u64 i) const {
    const u64 position = piece.first + i;
    const u64 index = piece.bucket(position);
    const u32 beyond = piece.in(index, position - capacity);
    const u32 after_first = piece.in(index, position - capacity - 1);
    return beyond + (beyond - after_first) * (capacity - piece.table.kept);
  }
};

/// A bucket with more keys than its capacity keeps only the first `kept`, and spills the rest.
template <class Word>
struct FlagSpills {
  Piece<Word> piece;
  u32 capacity;
  u8* flags;

  KEYLINK_FN void operator()(u64 i) const { flags[i] = is_spilled(piece.first + i); }

  KEYLINK_FN bool is_spilled(u64 position) const {
    const u64 index = piece.bucket(position);
    u64 head = position - piece.table.kept;
    if (!piece.in(index, head)) return false;
    while (position - head < capacity && piece.in(index, head - 1)) --head;
    return piece.in(index, head + capacity);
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
u64 count_spilled(const OrderedInput<Word>& input, const device::Sorted& table) {
  Context& context = input.planner;
  const auto sum = context.filled<u64>(1, 0);
  KeyPieces<Word>(context, input.keys, kHalo, 0).each([&](const KeyPiece<Word>& piece) {
    context.report(piece.first / 2, input.keys.count());
    add_over(context, piece.end - piece.first,
             CountSpills<Word>{{piece, table}, capacity_of(table)}, sum.get());
  });
  return context.read(sum.get());
}

/// The buckets and the spilled keys that come before some position.
struct Progress {
  u64 buckets, spilled;
};

/// Queues the writing of the arrays. The last piece needs no wait, since it takes what is left.
template <class Word>
void write_arrays(Context& context, const OrderedKeys<Word>& keys, const device::Sorted& table,
                  u64 spilled) {
  KeyPieces<Word> pieces(context, keys, kHalo, sizeof(u8) + sizeof(u32));
  const auto flags = context.scratch<u8>(pieces.length());
  const auto chosen = context.scratch<u32>(pieces.length() + 1);
  u32* chosen_count = chosen.get() + pieces.length();
  const u32 capacity = capacity_of(table);
  Progress done{0, 0};
  pieces.each([&](const KeyPiece<Word>& part) {
    context.report((keys.count() + part.first) / 2, keys.count());
    const Piece<Word> piece{part, table};
    const bool is_last = piece.end == keys.count();
    for_each(context, piece.end - piece.first, FlagSpills<Word>{piece, capacity, flags.get()});
    select(context, flags.get(), piece.end - piece.first, chosen.get(), chosen_count);
    Progress next{table.buckets, spilled};
    if (!is_last) {
      const Word last = context.read(&piece[piece.end - 1]) - device::to_word<Word>(table.least);
      next = {device::low_word(last >> table.suffix_bits) + 1,
              done.spilled + context.read(chosen_count)};
    }
    for_each(context, next.buckets - done.buckets,
             WriteBucket<Word>{piece, capacity, done.buckets});
    for_each(context, next.spilled - done.spilled,
             WriteSpill<Word>{piece, chosen.get(), done.spilled});
    const u64 first_word = divide_up(piece.first, device::kSortedGuideStep);
    const u64 end_word = divide_up(piece.end, device::kSortedGuideStep) + u64{is_last};
    for_each(context, end_word - first_word, WriteGuide<Word>{piece, first_word});
    done = next;
  });
}

/// A spilled key costs a read. If its bucket spills many sectors, a binary search over them adds
/// these.
struct SearchReads {
  device::Sorted table;

  KEYLINK_FN u64 operator()(u64 index) const {
    const auto bucket = table.bucket(index);
    const u64 keys = bucket.crowded ? table.spill_end(bucket) - table.spill_begin(bucket) : 0;
    return keys * bit_width(keys * table.suffix_bits / 512);
  }
};

/// Waits for the block's header, which the device completes to save the host a second wait.
Header write_header(Context& context, const device::Sorted& table, const Header& header) {
  auto* stored = reinterpret_cast<Header*>(table.common.address);
  context.upload(stored, &header, sizeof header);
  add_over(context, table.buckets, SearchReads{table}, &stored->spill_reads);
  for_each(context, 1, [=] KEYLINK_LAMBDA(u64 /*only*/) { stored->update_checksum(); });
  return context.read(stored);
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
Spills count_spills(const OrderedInput<Word>& input) {
  const device::Sorted table = format_for(input, 0);
  return {count_spilled(input, table), uniform_spills(table)};
}

template <class Word>
keylink_table build_sorted(Context& context, const OrderedKeys<Word>& keys,
                           const OrderedInput<Word>& input, u64 spilled) {
  device::Sorted table = format_for(input, 0);
  if (spilled > keys.count() / 2) {
    // Skewed keys leave most buckets empty, so a quarter as many serve nearly as well.
    table = format_for(input, 2);
    spilled = count_spilled(input, table);
  }
  BlockWriter block(context, input.contents,
                    layout_for(input.contents.key_type, KEYLINK_ENCODING_SORTED),
                    table.buckets * 32);
  table.spill = block.reserve(spill_bytes(spilled, table.suffix_bits));
  table.guide = block.reserve(guide_bytes(keys.count()));
  block.reserve_values();
  block.allocate();
  table.common = block.common();
  write_arrays(context, keys, table, spilled);
  store_values(context, table.common, input.values);
  block.header().spilled = block.header().spill_reads = spilled;
  return block.release(write_header(context, table, block.sealed(table)));
}

template u64 least_sorted_bytes(const OrderedInput<u64>&);
template u64 least_sorted_bytes(const OrderedInput<u128>&);
template Spills count_spills(const OrderedInput<u64>&);
template Spills count_spills(const OrderedInput<u128>&);
template keylink_table build_sorted(Context&, const OrderedKeys<u64>&, const OrderedInput<u64>&,
                                    u64);
template keylink_table build_sorted(Context&, const OrderedKeys<u128>&, const OrderedInput<u128>&,
                                    u64);

}  // namespace keylink::host
