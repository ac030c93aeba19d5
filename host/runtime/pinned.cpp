#include "runtime/pinned.hpp"

#include <atomic>

#include "runtime/gpu.hpp"

namespace keylink::host {
namespace {

/// The buffer shares no page with other data, which the caller may want to pin itself.
constexpr u64 kLargestPage = 1 << 16;

std::atomic<bool> is_borrowed{false};

/// The memory is the library's and not CUDA's, so it outlives a reset of the GPU. If pinning it
/// fails or is undone, copies to it are only slower.
char* pin(Device gpu) {
  constexpr u64 kPinnedBytes = round_up(PinnedBuffer::kBytes, kLargestPage);
  const CurrentDevice current(gpu);
  void* pages = operator new (kPinnedBytes, std::align_val_t{kLargestPage});
  if (cudaHostRegister(pages, kPinnedBytes, cudaHostRegisterPortable) != cudaSuccess)
    cudaGetLastError();
  return static_cast<char*>(pages);
}

}  // namespace

PinnedBuffer::PinnedBuffer(Device gpu) {
  static char* const pages = pin(gpu);
  if (!is_borrowed.exchange(true)) data_ = pages;
}

PinnedBuffer::~PinnedBuffer() {
  if (data_ != nullptr) is_borrowed = false;
}

}  // namespace keylink::host
