// Finds which keys are equal, for keys that may repeat.
#pragma once

#include "arrays/items.hpp"
#include "arrays/marks.hpp"
#include "runtime/primitives.hpp"

namespace keylink::host {

/// Keys in an order that keeps equal ones together, and those in their given order.
struct Groups {
  Items labels;    // ascending, and equal just where the keys are
  Items payloads;  // the keys' positions, or what was carried in their place
  u64 least = 0;   // an integer key is this plus its label, less the label's low `shift` bits
  u32 shift = 0;

  KEYLINK_FN u64 key(u64 j) const { return least + (labels.bits(j) >> shift); }
};

/// Sorts keys into groups, within `kScratchBytes` a key for integers and up to 49 for other keys.
class Grouping {
 public:
  /// Two copies of a label and a position, the sort's workspace, and 8 bytes for the caller to copy
  /// a key or a result from another device.
  static constexpr u64 kScratchBytes = 33;

  /// Honours the options' row mask and row functions. `keys` are packed, on the context's device.
  /// Integers of up to 64 bits end up ascending, and take `carried` items of up to 8 bytes along.
  Grouping(Context& context, const Items& keys, const Items& carried = {});

  const Groups& groups() const { return groups_; }
  /// Whether `Groups::key` works.
  bool has_keys() const { return has_keys_; }
  /// Whether the payloads are the carried items.
  bool has_carried() const { return has_carried_; }

  /// Queues the marking of the key that begins each group.
  MarkBuffer mark_groups(const Context& context) const;

  /// As `first_positions`. It may be asked once, and needs positions as the payloads.
  Buffer<i64> take_first_positions(const Context& context);

  // The members below are public only because nvcc requires it of those that hold lambdas.

  template <class Label, class LabelOf>
  void sort_by(Context& context, u64 count, u32 bits, const LabelOf& label_of,
               const Items& carried);
  void group_rows(Context& context, const Items& keys);

 private:
  Groups groups_;
  Buffer<char> memory_;
  Buffer<i64> first_;  // if confirming rows needed it
  bool has_keys_ = false;
  bool has_carried_ = false;
};

/// For each key, the position of the first key that equals it.
Buffer<i64> first_positions(Context& context, const Items& keys);

/// The results of the options' hash function, for keys as above.
Buffer<u64> user_hashes(Context& context, const Items& keys);

}  // namespace keylink::host
