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

void* allocate_on_gpu(std::size_t bytes, void* stream) {
  void* pointer = nullptr;
  const cudaError_t error = cudaMallocAsync(&pointer, bytes, static_cast<cudaStream_t>(stream));
  if (error != cudaErrorMemoryAllocation) check_cuda(error);
  cudaGetLastError();
  return error == cudaSuccess ? pointer : nullptr;
}

std::size_t free_bytes(Device device) {
  if (!device.is_cuda()) return sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total));
  return free;
}

}  // namespace

void Loan::operator()(void* pointer) const noexcept {
  const bool block = purpose == KEYLINK_FOR_BLOCK;
  void* on = block ? nullptr : stream;
  const auto give_back = [&] {
    if (allocator.deallocate != nullptr) {
      allocator.deallocate(allocator.context, pointer, bytes, purpose, device, on);
    } else if (device.is_cuda()) {
      cudaFreeAsync(pointer, static_cast<cudaStream_t>(on));
      // The pool returns memory to the driver only at a synchronisation.
      if (block) cudaStreamSynchronize(nullptr);
    } else {
      std::free(pointer);
    }
  };
  try {
    const CurrentDevice current(device);
    if (block && device.is_cuda()) cudaDeviceSynchronize();
    give_back();
    if (device.is_cuda()) cudaGetLastError();
  } catch (const std::exception&) {
    // CUDA has shut down, as at exit, and its memory has gone with it.
    return;
  }
}

Memory allocate(Loan loan) {
  loan.bytes = std::max<std::size_t>(loan.bytes, 1);
  const CurrentDevice current(loan.device);
  const keylink_allocator& from = loan.allocator;
  void* pointer = nullptr;
  if (from.allocate != nullptr) {
    // This binds a context to the thread, which an allocator that calls the driver relies on.
    if (loan.device.is_cuda()) check_cuda(cudaFree(nullptr));
    pointer = from.allocate(from.context, loan.bytes, loan.purpose, loan.device, loan.stream);
  } else if (loan.device.is_cuda()) {
    pointer = allocate_on_gpu(loan.bytes, loan.stream);
  } else {
    pointer = allocate_on_heap(loan.bytes);
  }
  if (pointer == nullptr) {
    fail(KEYLINK_OUT_OF_MEMORY, "out of memory on ", to_string(loan.device), ": ",
         loan.purpose == KEYLINK_FOR_BLOCK ? "the table" : "scratch", " needs ", loan.bytes,
         " bytes, and ", free_bytes(loan.device), " are free",
         from.allocate != nullptr ? " (the caller's allocator refused)" : "");
  }
  Memory memory(pointer, loan);
  if (reinterpret_cast<std::uintptr_t>(pointer) % kRequiredAlignment != 0) {
    fail(KEYLINK_INVALID_ARGUMENT, "the allocator returned memory that is not aligned to ",
         kRequiredAlignment, " bytes");
  }
  return memory;
}

}  // namespace keylink::host
