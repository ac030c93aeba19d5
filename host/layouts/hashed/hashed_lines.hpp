// Writes the 64-byte lines of a hashed table and its spill array, with one thread for each line.
#pragma once

#include "layouts/hashed/hashed_keys.hpp"
#include "layouts/hashed/hashed_plan.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// The records of the lines from `first_line` to `end_line`. Those with equal high halves are in
/// the keys' order.
struct LineRecords {
  Records records;
  u32 count;
  u32 sorted_bits;  // they ascend by this many top bits of their hashes
  u32* next;        // room for a word for each
  void* scratch;    // `LineWriter::scratch_bytes` for the lines
  u32 first_line, end_line;
};

class LineWriter {
 public:
  static u64 scratch_bytes(u64 lines);
  /// The bits to sort, below those that a call's records share, so that the call is quick.
  static u32 bits_to_sort(u64 records);

  struct Outcome {
    bool is_written;
    bool needs_sorting;  // some lines have too many records, unless `sorted_bits` is 32
    u64 suspect;         // a record that may repeat an earlier one, or `kNone`
  };

  LineWriter(Context& context, const HashedPlan& plan, const device::Hashed& table)
      : context_(context), plan_(plan), table_(table) {}

  /// Waits for the lines. If they are written, their spills are added to `header`, and the block
  /// has that header too. They are not if the spill array has no room.
  Outcome write(const LineRecords& input, Header& header);

 private:
  Context& context_;
  const HashedPlan plan_;
  const device::Hashed table_;
};

}  // namespace keylink::host
