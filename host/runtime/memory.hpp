// Owned memory on either device, from the caller's allocator or the default one.
#pragma once

#include <cstddef>
#include <memory>

#include <keylink/placement.hpp>

#include "runtime/words.hpp"

namespace keylink::host {

/// Where an allocation came from, and so how it goes back.
struct Allocation {
  keylink_allocator allocator{};  // zero for the default one
  Device device;
  void* stream = nullptr;
  std::size_t bytes = 0;
  std::int32_t purpose = KEYLINK_FOR_SCRATCH;

  /// Scratch is freed in stream order. A block waits for the whole GPU, since any stream may be
  /// running a kernel that reads it.
  void operator()(void* pointer) const noexcept;
};

using Memory = std::unique_ptr<void, Allocation>;

/// Throws unless the allocator has both of its functions, or neither.
void check_allocator(const keylink_allocator& allocator);

/// Throws an error with the bytes needed and free.
Memory allocate(Allocation request);

/// Frees a block that only work on `stream` can be using, and so waits for no other stream.
void free_after(Memory block, void* stream) noexcept;

/// Uninitialised scratch.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Memory memory) : memory_(std::move(memory)) {}

  T* get() const { return static_cast<T*>(memory_.get()); }
  u64 size() const { return memory_ ? memory_.get_deleter().bytes / sizeof(T) : 0; }

 private:
  Memory memory_;
};

}  // namespace keylink::host
