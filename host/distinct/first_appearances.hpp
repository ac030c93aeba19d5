// Finds where each distinct key first appears, in bounded scratch.
//
// A temporary hash table maps each key to its least position. Its size follows an estimate of the
// distinct keys, so with few of them it stays in cache. If it would not fit the scratch, it takes
// one partition of the keys at a time. The first positions are marked in a bitmap, in which the
// rank of a key's mark is the key's code.
#pragma once

#include "arrays/items.hpp"
#include "arrays/marks.hpp"
#include "arrays/stored.hpp"

namespace keylink::host {

struct FirstTable;

/// Waits for a number near that of the distinct keys. Too few keys to matter are not read.
u64 estimate_distinct(Context& context, const Items& keys);

/// As a source, it gives the distinct keys in order of first appearance.
class FirstAppearances final : public ItemSource {
 public:
  /// Honours the options' row mask. The keys outlive this object, and do not change.
  FirstAppearances(Context& context, const Items& keys, u64 estimate);

  u64 count() const { return count_; }
  Items distinct(const Context& context) const {
    return items(count_, native(keys_.type), context.device());
  }

  /// Writes each key's code, and counts the keys of each code. `places`, unless null, gives the
  /// number to use for each code. Outputs of no bytes are left out. This may be called once.
  void write_codes(Context& context, const u64* places, const Items& codes, const Items& counts);

  /// Frees the hash table, after which `write_codes` cannot be called.
  void free_table() { slots_ = {}; }

  void read(Context& context, u64 first, const Items& to) const override;
  std::string text(const std::string& item) const override { return text_of(keys_, item); }

 private:
  FirstTable table(u32 partition) const;
  void plan(Context& context, u64 estimate);
  bool insert(Context& context, u32 partition);
  bool mark_all(Context& context);

  Items keys_;
  Buffer<char> key_copy_;
  RowMask mask_;
  MarkBuffer firsts_;
  Buffer<u128> slots_;
  u32 slot_count_ = 0;
  u32 partitions_ = 0;
  u64 seed_ = 0;
  u64 count_ = 0;
};

}  // namespace keylink::host
