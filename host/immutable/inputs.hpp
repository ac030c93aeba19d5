// Puts a build's inputs where they are read. Each step in planning a layout depends on the one
// before, so on a GPU each costs a wait. A small build is therefore planned on the CPU, from a copy
// of its keys. The GPU only writes the table, with one wait for that copy and one at the end.
#pragma once

#include <optional>

#include "arrays/items.hpp"
#include "runtime/pinned.hpp"

namespace keylink::host {

/// Keys, and the context that works on them.
struct PlacedKeys {
  Context& context;
  Items items;
};

class BuildInputs {
 public:
  /// Waits at most once. Without `plans` there is no layout to choose, so keys on the GPU need no
  /// copy. The inputs of a large build stay where they are.
  BuildInputs(Context& context, const Items& keys, const Items& values, bool plans);

  /// For writing the table.
  PlacedKeys keys() const { return {context_, keys_}; }
  const Items& values() const { return values_; }
  /// For choosing the layout and counting its sizes.
  PlacedKeys planned() { return cpu_ ? PlacedKeys{*cpu_, host_keys_} : keys(); }

 private:
  /// Returns a packed copy in host memory. The items are on the CPU only if the stream is idle.
  /// The copy is at `to`, or if that is null, in scratch.
  Items copy_to_host(const Items& items, char* to = nullptr);
  /// Queues a copy of what `copy_to_host` returned.
  Items upload(const Items& host_copy);

  Context& context_;
  Items keys_, values_, host_keys_;
  std::optional<Context> cpu_;
  std::optional<PinnedBuffer> pinned_;
  std::vector<Buffer<char>> copies_;
};

}  // namespace keylink::host
