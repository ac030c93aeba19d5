// The ways in which physics codes find a state among ascending keys, for the products.
#pragma once

#include <vector>

#include "workloads/hamiltonians.hpp"

namespace bench {

/// A finder, and the arrays that it reads.
struct HandWritten {
  Finder finder;
  std::vector<Buffer<u32>> arrays;
};

/// A table on the `top_bits` of a key gives a range of the keys, and a binary search does the rest.
HandWritten prefix_search(const Buffer<u64>& keys, int top_bits);

/// Lin tables, `high[key >> low_bits] + low[key & mask]`. They serve only whole bases, in which a
/// low half has the same rank under every high half, and they cannot tell a miss.
HandWritten lin_tables(const Buffer<u64>& keys, int low_bits);

}  // namespace bench
