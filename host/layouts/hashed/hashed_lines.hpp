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
  bool are_sorted;  // by their whole high halves
  u32* next;        // room for a word for each
  u32 first_line, end_line;
};

class LineWriter {
 public:
  /// The scratch that it takes for each line of a call.
  static constexpr u64 kLineBytes = sizeof(u32) + sizeof(Appended);

  struct Outcome {
    bool is_written;
    bool needs_sorting;  // a line has too many records to be written unless they are sorted
    u64 suspect;         // a record that may repeat an earlier one, or `kNone`
  };

  LineWriter(Context& context, const HashedPlan& plan, const device::Hashed& table, u64 most_lines);

  /// Waits for the lines. If they are written, their spills are added to `header`, and the block
  /// has that header too. They are not if the spill array has no room.
  Outcome write(const LineRecords& input, Header& header);

 private:
  Context& context_;
  const HashedPlan plan_;
  const device::Hashed table_;
  Buffer<char> scratch_;
};

}  // namespace keylink::host
