// Writes the 64-byte lines of a hashed table from sorted records, one thread a line.
#pragma once

#include "layouts/hashed/hashed_keys.hpp"

namespace keylink::host {

struct LineInput {
  Records records;
  const u32* starts;  // each bucket's first record, and the end of the last
  u32 payload_bits;
  u64 fingerprint_mask;  // as in `HashedPlan`
  u8* spills;            // zeros; set for each record that finds no slot
  u64* lines;
};

void write_lines(const Context& context, u32 slots, u64 count, const LineInput& input);

}  // namespace keylink::host
