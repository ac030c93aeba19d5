// Loops whose items each need a scratchpad and several steps, written once for both devices. On a
// GPU a team is a block of threads, and the scratchpad its shared memory. On the CPU a team is one
// thread.
#pragma once

#include "runtime/parallel.hpp"

namespace keylink::host {

/// What every GPU gives a block without being asked.
constexpr u32 kMostScratchpadBytes = 48 << 10;

struct Team {
  void* scratchpad;

  /// Calls `apply(i)` for each i from `first` to `end`, in no order, and waits for all the calls.
  template <class Function>
  KEYLINK_FN void each(u32 first, u32 end, const Function& apply) const {
#if KEYLINK_ON_GPU
    for (u32 i = first + threadIdx.x; i < end; i += kBlockThreads) apply(i);
    __syncthreads();
#else
    for (u32 i = first; i < end; ++i) apply(i);
#endif
  }

  /// As `each`, for `apply(i, load(i))`. A GPU's thread starts `InFlight` loads before it needs
  /// one, since a team that waited for each in turn would be idle most of the time.
  template <u32 InFlight, class Load, class Function>
  KEYLINK_FN void each_loaded(u32 first, u32 end, const Load& load, const Function& apply) const {
#if KEYLINK_ON_GPU
    for (u32 i = first + threadIdx.x; i < end; i += InFlight * kBlockThreads) {
      decltype(load(i)) items[InFlight];
      KEYLINK_UNROLL
      for (u32 k = 0; k < InFlight; ++k) items[k] = load(min(i + k * kBlockThreads, end - 1));
      KEYLINK_UNROLL
      for (u32 k = 0; k < InFlight; ++k) {
        if (i + k * kBlockThreads < end) apply(i + k * kBlockThreads, items[k]);
      }
    }
    __syncthreads();
#else
    for (u32 i = first; i < end; ++i) apply(i, load(i));
#endif
  }

  // These two are atomic within the team, and return what the word held.

  KEYLINK_FN static u32 add(u32& word, u32 value) {
#if KEYLINK_ON_GPU
    return atomicAdd(&word, value);
#else
    return (word += value) - value;
#endif
  }

  KEYLINK_FN static u32 exchange(u32& word, u32 value) {
#if KEYLINK_ON_GPU
    return atomicExch(&word, value);
#else
    const u32 held = word;
    word = value;
    return held;
#endif
  }
};

#ifdef __CUDACC__
template <class Function>
__global__ void __launch_bounds__(kBlockThreads)
    team_kernel(const __grid_constant__ Function apply) {
  extern __shared__ u64 scratchpad[];
  apply(Team{scratchpad}, blockIdx.x);
}
#endif

/// `for_each` decides on threads by the number of items, so a team counts as a block's worth.
template <class Function>
struct LeadTeam {
  Function apply;

  KEYLINK_FN void operator()(u64 i) const {
#if !KEYLINK_ON_GPU
    if (i % kBlockThreads != 0) return;
    u64 scratchpad[kMostScratchpadBytes / 8];
    apply(Team{scratchpad}, u32(i / kBlockThreads));
#endif
  }
};

/// Queues `apply(team, i)` for each i below `count`. Every thread of a GPU's team makes the call.
template <class Function>
void for_each_team(const Context& context, u32 count, [[maybe_unused]] u32 scratchpad_bytes,
                   const Function& apply) {
#ifdef __CUDACC__
  if (context.on_gpu()) {
    const CurrentDevice current(context.device());
    if (count != 0)
      team_kernel<<<count, kBlockThreads, scratchpad_bytes, context.stream()>>>(apply);
    return check_cuda(cudaGetLastError());
  }
#endif
  for_each(context, u64{count} * kBlockThreads, LeadTeam<Function>{apply});
}

}  // namespace keylink::host
