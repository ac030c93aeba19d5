#pragma once

#include <memory>
#include <optional>

#include "arrays/order.hpp"
#include "table/block.hpp"

namespace keylink::host {
class ChunkSink;
class RowChunks;
}  // namespace keylink::host

/// Builds an index from ordered chunks, to the same bytes as from one array.
struct keylink_builder {
 public:
  keylink_builder(keylink_dtype key_type, const keylink_options& options);
  keylink_builder(const keylink_builder&) = delete;
  keylink_builder& operator=(const keylink_builder&) = delete;
  ~keylink_builder();

  void add(const keylink::host::Items& chunk);
  void add_where(const keylink::host::Items& chunk, const keylink::host::Items& mask);
  keylink_table finish();

 private:
  void check_usable() const;
  void add_integers(keylink::host::Context& work, const keylink::host::Items& chunk);
  keylink::host::Context& context(keylink::Device fallback);

  keylink_dtype key_type_;
  keylink_options options_;
  std::optional<keylink::host::Context> context_;
  keylink::host::Order order_;
  std::string lone_key_;  // waits for a second key to show the direction
  std::unique_ptr<keylink::host::ChunkSink> sink_;
  std::unique_ptr<keylink::host::RowChunks> rows_;  // null for integers
  const char* unusable_ = nullptr;
};
