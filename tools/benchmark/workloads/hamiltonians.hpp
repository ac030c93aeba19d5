// Matrix-vector products with the Hamiltonians of exact diagonalisation. NVRTC compiles one kernel
// text for every way of finding a state, since KeyLink's fastest way is known only at run time.
#pragma once

#include <optional>
#include <string>

#include <keylink/device/view.h>

#include "workloads/queries.hpp"

namespace bench {

/// The states that a row leads to. `sites` is the width of the ring, of the word or of each half.
struct Hamiltonian {
  enum Kind {
    spin_ring,     ///< swaps each pair of neighbours that differ
    hubbard_ring,  ///< the same within each half of the word
    two_body,      ///< moves each pair of ones to each free pair with the same sum of positions
    one_body,      ///< moves each one to each free place in its half
  };
  Kind kind;
  int sites;
};

/// A way to find a state. `source` defines a type `Table` of up to 128 bytes, whose `find(key)`
/// gives the position or -1, and `argument` has its bytes.
struct Finder {
  std::string name;
  std::string source;
  keylink_view argument;
};

/// One thread makes one row, and reads its state from an array. A miss adds nothing.
class Product {
 public:
  /// Makes up to `most_rows` rows from the middle of the basis.
  Product(const Buffer<u64>& states, Hamiltonian hamiltonian, u64 most_rows);

  /// Throws `WrongResult` unless the result equals that of the first finder. With `by_position`,
  /// the states come from the table's `key_at`.
  double milliseconds(const Finder& finder, bool by_position = false);

 private:
  const Buffer<u64>& states_;
  Hamiltonian hamiltonian_;
  Buffer<double> x_, y_;
  std::optional<Buffer<double>> expected_;
};

/// Billions of queries a second that the finder answers, all of them rightly.
double hit_rate(const Finder& finder, const Queries<u64>& hits);

}  // namespace bench
