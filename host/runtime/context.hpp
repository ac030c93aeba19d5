#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "runtime/memory.hpp"

namespace keylink::host {

/// The CPU runs shorter loops on the calling thread.
constexpr u64 kLeastParallel = 1 << 14;

/// The CPU plans a build of so few keys in about the time that a GPU's launches and waits take, or
/// less. It needs only one thread for that.
constexpr u64 kMostSmallKeys = 10'000;

/// Reads the caller's options, refuses bad ones and fills in the defaults, except for the device.
keylink_options read_options(const keylink_options* options);

/// As `keylink_set_interrupt`.
void set_interrupt(std::int32_t (*interrupted)(void*), void* context);
/// Whether this thread has set such a function.
bool can_be_interrupted();

/// One call's device, stream, allocator and limits. Work queued through it runs in order.
class Context {
 public:
  /// Works on the options' device, or if they leave it open, on `fallback`.
  Context(const keylink_options& options, Device fallback);
  Context(Device device, void* stream, const keylink_allocator& allocator = {});

  Device device() const { return options_.device; }
  bool on_gpu() const { return device().is_cuda(); }
  CUstream_st* stream() const { return static_cast<CUstream_st*>(options_.stream); }
  const keylink_options& options() const { return options_; }
  u64 scratch_limit() const { return options_.scratch_bytes; }

  /// The context for work on an array that may be on another device. It uses the default allocator.
  /// This one's stream is waited for first, since it may still be writing the array.
  Context& on(Device other);

  template <class T>
  Buffer<T> scratch(u64 count) const {
    return Buffer<T>(allocate(count * sizeof(T), KEYLINK_FOR_SCRATCH));
  }
  template <class T>
  Buffer<T> filled(u64 count, u8 byte) const {
    Buffer<T> buffer = scratch<T>(count);
    fill(buffer.get(), byte, count * sizeof(T));
    return buffer;
  }
  Memory allocate(u64 bytes, std::int32_t purpose) const;
  /// Scratch for a reduction or a sort. It is valid until the next call, which reuses it.
  void* workspace(u64 bytes);

  void fill(void* pointer, u8 byte, u64 bytes) const;
  /// Copies between devices. It waits unless both are this context's GPU.
  void copy(void* to, Device to_device, const void* from, Device from_device, u64 bytes);
  /// Queues a copy of a small array in ordinary host memory, which is read before it returns.
  void upload(void* to, const void* from, u64 bytes) const;

  /// Waits for a value on this context's device.
  template <class T>
  T read(const T* pointer) {
    T value;
    copy(&value, Device::cpu(), pointer, device(), sizeof value);
    return value;
  }
  template <class T>
  std::vector<T> read(const T* pointer, u64 count) {
    std::vector<T> values(count);
    copy(values.data(), Device::cpu(), pointer, device(), count * sizeof(T));
    return values;
  }
  void wait() const;

  /// Tells the progress callback, and throws if it cancels.
  void report(u64 done, u64 total);
  /// Repeats the last report, so that a long step can be cancelled.
  void poll() const;
  /// Throws if the thread's interrupt function says so. Only a call that has taken a while asks it.
  void check_interrupt() const;

  /// Returns `attempt()`. While that runs out of memory, it is tried again with a lower scratch
  /// limit, so it must change nothing when it fails.
  template <class Attempt>
  auto with_available_scratch(const Attempt& attempt) {
    for (;;) {
      try {
        return attempt();
      } catch (const Error& error) {
        if (error.status() != KEYLINK_OUT_OF_MEMORY || !lower_scratch_limit()) throw;
      }
    }
  }

 private:
  void start_on(Device chosen);
  bool lower_scratch_limit();

  keylink_options options_;
  mutable std::chrono::steady_clock::time_point next_interrupt_check_{};
  u64 done_ = 0;
  u64 total_ = 0;
  mutable u64 scratch_requested_ = 0;  // in all
  Buffer<char> workspace_;
  std::vector<std::unique_ptr<Context>> others_;
};

}  // namespace keylink::host
