#include "runtime/memory.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/gpu.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

constexpr std::size_t kRequiredAlignment = 64;

/// A kernel that always overcommits would grant so much, and kill the process once it is written.
bool exceeds_machine(std::size_t bytes) {
  struct sysinfo machine {};
  sysinfo(&machine);
  return bytes / machine.mem_unit > machine.totalram + machine.totalswap;
}

void* allocate_on_heap(std::size_t bytes) {
  // Random reads in a large table are bound by address translation without huge pages.
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  const bool large = bytes >= 4 * kHugePage;
  if (large && exceeds_machine(bytes)) return nullptr;
  void* pointer = nullptr;
  if (posix_memalign(&pointer, large ? kHugePage : 256, bytes) != 0) return nullptr;
  if (large) madvise(pointer, bytes, MADV_HUGEPAGE);
  return pointer;
}

/// Some virtual GPUs have no stream-ordered memory pools.
bool has_pools(Device gpu) {
  int supported = 0;
  check_cuda(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, gpu.id));
  return supported != 0;
}

void* allocate_on_gpu(const Allocation& request) {
  void* pointer = nullptr;
  const cudaError_t error =
      has_pools(request.device)
          ? cudaMallocAsync(&pointer, request.bytes, static_cast<cudaStream_t>(request.stream))
          : cudaMalloc(&pointer, request.bytes);
  if (error != cudaErrorMemoryAllocation) check_cuda(error);
  cudaGetLastError();
  return error == cudaSuccess ? pointer : nullptr;
}

enum class Users { one_stream, any_stream };

void deallocate(const Allocation& from, void* pointer, Users users) noexcept {
  const bool block = from.purpose == KEYLINK_FOR_BLOCK;
  const bool on_gpu = from.device.is_cuda();
  auto* stream = users == Users::one_stream ? static_cast<cudaStream_t>(from.stream) : nullptr;
  try {
    const CurrentDevice current(from.device);
    if (block && on_gpu)
      users == Users::one_stream ? cudaStreamSynchronize(stream) : cudaDeviceSynchronize();
    if (from.allocator.deallocate != nullptr) {
      from.allocator.deallocate(from.allocator.context, pointer, from.bytes, from.purpose,
                                from.device, block ? nullptr : stream);
    } else if (!on_gpu) {
      std::free(pointer);
    } else if (!has_pools(from.device)) {
      cudaFree(pointer);
    } else {
      cudaFreeAsync(pointer, stream);
      // The pool returns memory to the driver only at a synchronisation.
      if (block) cudaStreamSynchronize(stream);
    }
    if (on_gpu) cudaGetLastError();
  } catch (const std::exception&) {
    // CUDA has shut down, as at exit, and its memory has gone with it.
    return;
  }
}

std::size_t free_bytes(Device device) {
  if (!device.is_cuda()) return sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace

void Allocation::operator()(void* pointer) const noexcept {
  deallocate(*this, pointer, purpose == KEYLINK_FOR_BLOCK ? Users::any_stream : Users::one_stream);
}

void free_after(Memory block, void* stream) noexcept {
  block.get_deleter().stream = stream;
  if (block) deallocate(block.get_deleter(), block.release(), Users::one_stream);
}

void check_allocator(const keylink_allocator& allocator) {
  if ((allocator.allocate == nullptr) != (allocator.deallocate == nullptr)) {
    fail(KEYLINK_INVALID_ARGUMENT, "an allocator needs both allocate and deallocate");
  }
}

Memory allocate(Allocation request) {
  request.bytes = std::max<std::size_t>(request.bytes, 1);
  const CurrentDevice current(request.device);
  const keylink_allocator& from = request.allocator;
  void* pointer = nullptr;
  if (from.allocate != nullptr) {
    // This binds a context to the thread, which an allocator that calls the driver relies on.
    if (request.device.is_cuda()) check_cuda(cudaFree(nullptr));
    pointer =
        from.allocate(from.context, request.bytes, request.purpose, request.device, request.stream);
  } else if (request.device.is_cuda()) {
    pointer = allocate_on_gpu(request);
  } else {
    pointer = allocate_on_heap(request.bytes);
  }
  if (pointer == nullptr) {
    fail(KEYLINK_OUT_OF_MEMORY, "out of memory on ", to_string(request.device), ": ",
         request.purpose == KEYLINK_FOR_BLOCK ? "the table" : "scratch", " needs ", request.bytes,
         " bytes, and ", free_bytes(request.device), " are free",
         from.allocate != nullptr ? " (the caller's allocator refused)" : "");
  }
  Memory memory(pointer, request);
  if (reinterpret_cast<std::uintptr_t>(pointer) % kRequiredAlignment != 0) {
    fail(KEYLINK_INVALID_ARGUMENT, "the allocator returned memory that is not aligned to ",
         kRequiredAlignment, " bytes");
  }
  return memory;
}

}  // namespace keylink::host
