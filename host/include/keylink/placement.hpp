// Where and when work runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <keylink/error.hpp>

struct CUstream_st;

namespace keylink {

/// The CPU or one GPU. The default leaves the choice to the call.
struct Device : keylink_device {
  constexpr Device() : keylink_device{KEYLINK_DEVICE_AUTO, 0} {}
  constexpr Device(keylink_device device) : keylink_device(device) {}

  static constexpr Device cpu() { return keylink_device{KEYLINK_DEVICE_CPU, 0}; }
  static constexpr Device cuda(int ordinal = 0) {
    return keylink_device{KEYLINK_DEVICE_CUDA, ordinal};
  }
  /// Asks CUDA where a pointer leads.
  static Device of(const void* pointer) {
    Device device;
    check(keylink_locate(pointer, &device));
    return device;
  }

  constexpr bool is_auto() const { return type == KEYLINK_DEVICE_AUTO; }
  constexpr bool is_cuda() const { return type == KEYLINK_DEVICE_CUDA; }
  friend constexpr bool operator==(Device a, Device b) {
    return a.type == b.type && (!a.is_cuda() || a.id == b.id);
  }
  friend constexpr bool operator!=(Device a, Device b) { return !(a == b); }
};

/// 0 with no driver or no card. Throws if the driver is too old.
inline int gpu_count() {
  std::int32_t count = 0;
  check(keylink_gpu_count(&count));
  return count;
}

/// A `cudaStream_t`, or anything whose `get()` gives one, such as `cuda::stream_ref`.
class Stream {
 public:
  Stream(CUstream_st* handle = nullptr) : handle_(handle) {}
  template <class Ref,
            class = decltype(static_cast<CUstream_st*>(std::declval<const Ref&>().get()))>
  Stream(const Ref& ref) : handle_(ref.get()) {}

  CUstream_st* get() const { return handle_; }
  void synchronize(Device device) const { check(keylink_synchronize(device, handle_)); }

 private:
  CUstream_st* handle_;
};

}  // namespace keylink
