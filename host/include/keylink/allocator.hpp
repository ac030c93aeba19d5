#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <keylink/placement.hpp>

namespace keylink {
namespace detail {

template <int N>
struct Rank : Rank<N - 1> {};
template <>
struct Rank<0> {};

}  // namespace detail

/// Where a table's memory comes from: the C allocator, or a memory resource that outlives the
/// table. CCCL's resources, stream-ordered or not, and `std::pmr::memory_resource` all serve.
struct Allocator : keylink_allocator {
  Allocator() : keylink_allocator{} {}
  Allocator(const keylink_allocator& allocator) : keylink_allocator(allocator) {}
  template <class Resource,
            class = std::enable_if_t<!std::is_base_of_v<keylink_allocator, Resource>>>
  Allocator(Resource& resource)
      : keylink_allocator{&allocate_from<Resource>, &return_to<Resource>, &resource} {}

 private:
  static constexpr std::size_t kAlignment = 256;

  // CCCL renamed these functions in 3.1. The highest rank that compiles is used.
  template <int N>
  using Rank = detail::Rank<N>;

  template <class R>
  static auto allocate_with(R& from, std::size_t bytes, CUstream_st* stream, Rank<3> /*rank*/)
      -> decltype(from.allocate(stream, bytes, kAlignment)) {
    return from.allocate(stream, bytes, kAlignment);
  }
  template <class R>
  static auto allocate_with(R& from, std::size_t bytes, CUstream_st* stream, Rank<2> /*rank*/)
      -> decltype(from.allocate_async(bytes, kAlignment, stream)) {
    return from.allocate_async(bytes, kAlignment, stream);
  }
  template <class R>
  static auto allocate_with(R& from, std::size_t bytes, CUstream_st* /*stream*/, Rank<1> /*rank*/)
      -> decltype(from.allocate_sync(bytes, kAlignment)) {
    return from.allocate_sync(bytes, kAlignment);
  }
  template <class R>
  static void* allocate_with(R& from, std::size_t bytes, CUstream_st* /*stream*/,
                             Rank<0> /*rank*/) {
    return from.allocate(bytes, kAlignment);
  }

  struct Allocation {
    void* pointer;
    std::size_t bytes;
    Device device;
    CUstream_st* stream;
  };
  template <class R>
  static auto deallocate_with(R& to, Allocation allocation, Rank<3> /*rank*/)
      -> decltype(to.deallocate(allocation.stream, allocation.pointer, allocation.bytes,
                                kAlignment)) {
    to.deallocate(allocation.stream, allocation.pointer, allocation.bytes, kAlignment);
  }
  template <class R>
  static auto deallocate_with(R& to, Allocation allocation, Rank<2> /*rank*/)
      -> decltype(to.deallocate_async(allocation.pointer, allocation.bytes, kAlignment,
                                      allocation.stream)) {
    to.deallocate_async(allocation.pointer, allocation.bytes, kAlignment, allocation.stream);
  }
  template <class R>
  static auto deallocate_with(R& to, Allocation allocation, Rank<1> /*rank*/)
      -> decltype(to.deallocate_sync(allocation.pointer, allocation.bytes, kAlignment)) {
    keylink_synchronize(allocation.device, allocation.stream);
    to.deallocate_sync(allocation.pointer, allocation.bytes, kAlignment);
  }
  template <class R>
  static void deallocate_with(R& to, Allocation allocation, Rank<0> /*rank*/) {
    keylink_synchronize(allocation.device, allocation.stream);
    to.deallocate(allocation.pointer, allocation.bytes, kAlignment);
  }

  template <class R>
  static void* allocate_from(void* resource, std::size_t bytes, std::int32_t /*purpose*/,
                             keylink_device /*device*/, void* stream) noexcept {
    try {
      return allocate_with(*static_cast<R*>(resource), bytes, static_cast<CUstream_st*>(stream),
                           Rank<3>{});
    } catch (...) {
      return nullptr;
    }
  }
  template <class R>
  static void return_to(void* resource, void* pointer, std::size_t bytes, std::int32_t /*purpose*/,
                        keylink_device device, void* stream) noexcept {
    deallocate_with(*static_cast<R*>(resource),
                    {pointer, bytes, device, static_cast<CUstream_st*>(stream)}, Rank<3>{});
  }
};

}  // namespace keylink
