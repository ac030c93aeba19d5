// Page-locked host memory, which a GPU fills without the driver's staging copy.
#pragma once

#include "runtime/context.hpp"

namespace keylink::host {

/// Borrows the process's one pinned buffer. Pinning takes longer than a small build, so the buffer
/// is pinned once and then kept.
class PinnedBuffer {
 public:
  /// Room for the keys of any small build.
  static constexpr u64 kBytes = kMostSmallKeys * sizeof(u128);

  explicit PinnedBuffer(Device gpu);
  ~PinnedBuffer();
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  /// Null if another call has the buffer.
  char* get() const { return data_; }

 private:
  char* data_ = nullptr;
};

}  // namespace keylink::host
