// The arrays that calls take: spans, and containers that convert to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <keylink/dtype.hpp>
#include <keylink/placement.hpp>

namespace keylink {

/// `size` items on a device, `stride` bytes apart.
template <class T>
class Span {
 public:
  Span(T* data, std::size_t size, Device device, std::ptrdiff_t stride = sizeof(T))
      : data_(data), size_(size), stride_(stride), device_(device) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::ptrdiff_t stride() const { return stride_; }
  Device device() const { return device_; }

  keylink_array array() const {
    return {const_cast<std::remove_const_t<T>*>(data_), static_cast<std::int64_t>(size_), stride_,
            dtype_of<T>(), device_};
  }

 private:
  T* data_;
  std::size_t size_;
  std::ptrdiff_t stride_;
  Device device_;
};

template <class T>
Span<T> host_span(T* data, std::size_t size) {
  return {data, size, Device::cpu()};
}

template <class T>
Span<T> device_span(T* data, std::size_t size, int gpu = 0) {
  return {data, size, Device::cuda(gpu)};
}

/// Uninitialised items on a device, for programs that do not link CUDA themselves.
template <class T>
class Array {
 public:
  Array(std::size_t size, Device device, Stream stream = {})
      : items_(nullptr, Free{device}), size_(size) {
    if (size > PTRDIFF_MAX / sizeof(T)) {
      throw Error(KEYLINK_INVALID_ARGUMENT,
                  "no memory can hold an array of " + std::to_string(size) + " items");
    }
    void* pointer = nullptr;
    check(keylink_allocate(size * sizeof(T), device, stream.get(), &pointer));
    items_.reset(static_cast<T*>(pointer));
  }

  T* data() const { return items_.get(); }
  std::size_t size() const { return size_; }
  Device device() const { return items_.get_deleter().device; }

 private:
  struct Free {
    Device device;
    void operator()(T* pointer) const { keylink_free(pointer, device); }
  };
  std::unique_ptr<T, Free> items_;
  std::size_t size_;
};

namespace detail {

template <class Range>
using Pointer = decltype(std::data(std::declval<Range&>()));

template <class Range, class = void>
inline constexpr bool kIsRange = false;
template <class Range>
inline constexpr bool
    kIsRange<Range, std::void_t<Pointer<Range>, decltype(std::size(std::declval<Range&>()))>> =
        true;

template <class Range>
inline constexpr bool kIsHostContainer = std::is_array_v<Range>;
template <class T>
inline constexpr bool kIsHostContainer<std::vector<T>> = true;
template <class T, std::size_t N>
inline constexpr bool kIsHostContainer<std::array<T, N>> = true;

template <class Range, class = void>
inline constexpr bool kKnowsDevice = false;
template <class Range>
inline constexpr bool
    kKnowsDevice<Range, std::void_t<decltype(Device(std::declval<Range&>().device()))>> = true;

template <class Range>
inline constexpr bool kIsSpan = false;
template <class T>
inline constexpr bool kIsSpan<Span<T>> = true;

}  // namespace detail

/// A span over anything with `data()` and `size()`: standard and Thrust containers, or a span.
template <class Range>
auto span(Range&& range) {
  using Plain = std::remove_cv_t<std::remove_reference_t<Range>>;
  const std::size_t size = std::size(range);
  if constexpr (detail::kIsSpan<Plain>) {
    return range;
  } else if constexpr (detail::kKnowsDevice<Plain>) {
    return Span(range.data(), size, range.device());
  } else if constexpr (detail::kIsHostContainer<Plain>) {
    return host_span(std::data(range), size);
  } else if constexpr (std::is_pointer_v<detail::Pointer<Range>>) {
    return Span(std::data(range), size, size == 0 ? Device::cpu() : Device::of(std::data(range)));
  } else {
    // An empty Thrust vector has no memory to ask about, but it is a GPU's.
    auto* data = std::data(range).get();
    return Span(data, size, size == 0 ? Device::cuda() : Device::of(data));
  }
}

/// The type of a range's items.
template <class Range>
using ItemOf =
    std::remove_const_t<std::remove_pointer_t<decltype(span(std::declval<Range>()).data())>>;

namespace detail {

/// A range that a call writes to. The C API's arrays have no const, so this checks it.
template <class Range>
keylink_array output(Range& range) {
  static_assert(!std::is_const_v<std::remove_pointer_t<decltype(span(range).data())>>,
                "KeyLink: the output is const");
  return span(range).array();
}

}  // namespace detail

/// Copies between ranges of one type and length on any devices, and waits.
template <class From, class To>
void copy(const From& from, To&& to, Stream stream = {}) {
  const keylink_array source = span(from).array();
  const keylink_array target = detail::output(to);
  check(keylink_copy_array(&source, &target, stream.get()));
}

}  // namespace keylink
