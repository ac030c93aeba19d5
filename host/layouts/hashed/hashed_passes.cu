// One sweep over the keys serves many passes. The first one's records go to the scratch, and the
// others' wait at the end of the table, each until the passes before it have run:
//
//   | written | pass 0 will write | ...              | pass 1's records | pass 2's records |
//
// Where a key's record is larger than its share of the buckets, they do not all fit, and further
// sweeps follow. Each serves about half of the passes that are left, or more.
#include "layouts/hashed/hashed_passes.hpp"

#include <cmath>

#include "arrays/counting_sort.hpp"
#include "layouts/hashed/hashed_lines.hpp"

namespace keylink::host {

/// Where the records of passes [first, end) go.
struct Partitions {
  u32 first, end;
  u64 room;
  Records scratch;
  u32* table_end;

  KEYLINK_FN Records of(u32 pass) const {
    if (pass == first) return scratch;
    u32* words = table_end - (end - pass) * room * (1 + scratch.rest_words);
    return {words, words + room, scratch.rest_words, scratch.hash_words, scratch.low_shift};
  }
};

namespace {

/// Keeps a pass's offsets into the spill array within 32 bits.
constexpr u64 kMostInPass = u64{1} << 28;

/// A count of hashed keys is binomial, so eight standard deviations are never exceeded by chance.
/// The rounding keeps parked records aligned.
u64 with_margin(u64 expected) {
  return round_up(expected + 8 * u64(std::sqrt(double(expected))) + 64, 64);
}

/// A window's records, as the source of a counting sort into their passes.
struct RecordsByPass : HashedWindow {
  u32 pass_shift;
  Partitions partitions;
  const u64* shifts;  // by partition: from a place in the window's order to one in the partition

  KEYLINK_FN u32 part_of(Record record) const { return u32(record.hash >> pass_shift); }
  KEYLINK_FN void store(Record record, u32 pass, u64 place) const {
    if (pass < partitions.first || pass >= partitions.end) return;
    place += shifts[pass - partitions.first];
    if (place < partitions.room) partitions.of(pass).set(place, record.hash, record.payload);
  }
  KEYLINK_FN static void note_place(u64 /*i*/, u64 /*place*/) {}
};

/// Counts a window's records into their partitions.
struct ReservePlaces {
  Stretches stretches;
  u32 first_pass;
  u64* filled;
  u64* shifts;

  KEYLINK_FN void operator()(u64 partition) const {
    shifts[partition] = filled[partition] - stretches.begin_of(first_pass + partition);
    filled[partition] = shifts[partition] + stretches.begin_of(first_pass + partition + 1);
  }
};

}  // namespace

HashedPasses::HashedPasses(Context& context, const HashedKeys& input, const device::Hashed& table)
    : context_(context),
      input_(input),
      table_(table),
      hash_words_(input.hash_bits() <= 32 ? 0 : 1),
      rest_words_(hash_words_ + u32(divide_up(table.payload_bits, 32))),
      bits_(choose_bits()),
      room_(bits_ == 0 ? input.keys.count : with_margin(input.keys.count >> bits_)),
      buffers_(context, std::max(room_, room_for_lines()), rest_words_),
      pairs_(buffers_.pairs()) {}

/// A pass has whole lines.
u32 HashedPasses::choose_bits() const {
  // Two copies of a record, and the sort's own workspace.
  const u64 bytes_each = 8 * (1 + rest_words_) + 1;
  const u64 most_in_pass = std::min(context_.scratch_limit() / 6 * 5 / bytes_each, kMostInPass);
  const u64 passes = std::max<u64>(divide_up(input_.keys.count, most_in_pass), 1);
  const u32 lines = table_.buckets / 2;
  return std::min(bit_width(passes - 1), bit_width(u64{lines & -lines}) - 1);
}

/// The lines' scratch lies in the spare values, and is larger than those only in a tiny table.
u64 HashedPasses::room_for_lines() const {
  return divide_up(LineWriter::scratch_bytes(first_bucket(1) / 2), 4 * u64{rest_words_});
}

Records HashedPasses::records() const {
  return {pairs_.keys, pairs_.values, rest_words_, hash_words_,
          32 - std::min(input_.hash_bits(), 32U)};
}

Partitions HashedPasses::partitions_of(u64 first, u64 end) const {
  return {u32(first), u32(end), room_, records(),
          reinterpret_cast<u32*>(table_.bucket_address(table_.buckets))};
}

u64 HashedPasses::load(u64 pass) {
  pairs_ = buffers_.pairs();
  if (count() == 1) {
    input_.write(context_, records());
    return room_;
  }
  pass == record_counts_.size() ? partition_from(pass) : take_parked(pass);
  return record_counts_[pass];
}

void HashedPasses::take_parked(u64 pass) {
  const Records parked = partitions_of(pass - 1, record_counts_.size()).of(u32(pass));
  // Records that lie beyond this pass's buckets are sorted where they are, which saves a copy.
  if (reinterpret_cast<u64>(parked.high) >= table_.bucket_address(first_bucket(pass + 1)) &&
      room_ >= room_for_lines()) {
    pairs_.keys = parked.high;
    pairs_.values = parked.rest;
    return;
  }
  const u64 bytes = 4 * std::min(record_counts_[pass], room_);
  const Device device = context_.device();
  context_.copy(pairs_.keys, device, parked.high, device, bytes);
  context_.copy(pairs_.values, device, parked.rest, device, bytes * rest_words_);
}

void HashedPasses::partition_from(u64 first) {
  const u64 free_bytes = u64{table_.buckets - first_bucket(first + 1)} * 32;
  const u64 span = std::min(1 + free_bytes / (room_ * 4 * (1 + rest_words_)), count() - first);
  const Partitions partitions = partitions_of(first, first + span);
  const auto filled = context_.filled<u64>(span, 0);
  const auto shifts = context_.scratch<u64>(span);
  input_.each_window(context_, [&](const HashedWindow& window) {
    counting_sort(context_, RecordsByPass{window, 64 - bits_, partitions, shifts.get()},
                  window.keys.count, u32(count()), [&](const Stretches& stretches) {
                    for_each(
                        context_, span,
                        ReservePlaces{stretches, partitions.first, filled.get(), shifts.get()});
                  });
  });
  const std::vector<u64> counts = context_.read(filled.get(), span);
  record_counts_.insert(record_counts_.end(), counts.begin(), counts.end());
}

}  // namespace keylink::host
