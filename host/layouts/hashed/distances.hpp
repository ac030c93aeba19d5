// Integer keys as the packed and dense layouts take them.
#pragma once

#include <keylink/device/packed.hpp>

#include "arrays/survey.hpp"
#include "table/block.hpp"

namespace keylink::host {

/// Each key less the least.
class Distances final : public ItemSource {
 public:
  /// With `kept`, a table stores them for `key_at`.
  Distances(const Items& keys, const KeySpan& span, bool kept)
      : keys_(keys), span_(span), kept_(kept) {}

  const Items& keys() const { return keys_; }
  const KeySpan& span() const { return span_; }
  u32 flags() const { return kept_ ? u32{device::kStoredDistances} : 0; }
  u64 stored_bytes() const { return kept_ ? keys_.count * type().bytes : 0; }

  /// Adds their array to a block, and returns the fields of the view that describe them.
  device::Packed reserve(BlockWriter& block) const;
  /// Fills that array if there is one. Returns the distances, from there or computed on demand.
  Items store(Context& context, const device::Packed& table) const;

  void read(Context& context, u64 first, const Items& to) const override;
  std::string text(const std::string& item) const override;

 private:
  keylink_dtype type() const { return {KEYLINK_UINT, 0, 0, device::distance_bytes(span_.bits())}; }

  Items keys_;
  KeySpan span_;
  bool kept_;
};

}  // namespace keylink::host
