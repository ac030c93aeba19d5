// The ring's basis: the words of `sites` bits with half of them set.
#pragma once

#include <cstdint>
#include <vector>

#include <keylink/keylink.hpp>

using Basis = keylink::Index<std::uint64_t>;

/// The next larger word with as many ones, by Gosper's trick.
inline std::uint64_t next_state(std::uint64_t state) {
  const std::uint64_t carried = state + (state & -state);
  return carried | (state ^ carried) >> (__builtin_ctzll(state) + 2);
}

/// The states pass through one small chunk, so they never exist all at once on either device.
inline Basis build_basis(int sites, keylink::Device device) {
  constexpr std::size_t kChunk = std::size_t{1} << 24;
  keylink::Options options;
  options.device = device;
  keylink::IndexBuilder<std::uint64_t> builder(options);

  const std::uint64_t end = std::uint64_t{1} << sites;
  std::vector<std::uint64_t> chunk;
  for (std::uint64_t state = (std::uint64_t{1} << sites / 2) - 1; state < end; chunk.clear()) {
    for (; state < end && chunk.size() < kChunk; state = next_state(state)) chunk.push_back(state);
    builder.add(chunk);
  }
  return builder.finish();
}

/// The state of alternating spins. It overlaps the ground state, so Lanczos can start from it.
inline std::uint64_t neel_state(int sites) { return (std::uint64_t{1} << sites) / 3; }
