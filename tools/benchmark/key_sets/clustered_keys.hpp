// Ascending keys that cluster: physics bases, whole and thinned, and skewed IDs.
#pragma once

#include "harness/gpu.hpp"
#include "key_sets/keys.hpp"

namespace bench {

/// The states of `sites` sites with half of them taken by each spin: up in the high half of the
/// word.
Buffer<u64> hubbard_states(int sites);

/// The sector's words, each kept with this chance.
Buffer<u64> thinned(Sector sector, double chance);

/// spin32, each word kept with chance 2^(k - 22), where k pairs of neighbours on the ring differ.
/// That resembles a selected configuration interaction.
Buffer<u64> selected_states();

/// Five ones in each 26-bit half, kept with a chance that falls as they move to higher orbitals.
Buffer<u64> chemistry_states();

enum class Skew {
  outlier,      ///< 34-bit keys, and one of all ones
  log_uniform,  ///< from 2^28 to 2^63
  bursts,       ///< timestamps, with gaps from a Pareto distribution
  edges,        ///< row << 32 | column, with most edges in the first rows
  morton,       ///< the Morton codes of points on a sphere
};

/// The distinct ones among `draws` IDs.
Buffer<u64> skewed_ids(Skew skew, u64 draws);

}  // namespace bench
