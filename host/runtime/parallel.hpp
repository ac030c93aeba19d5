// Loops and atomics for code that is written once for both devices.
#pragma once

#include <omp.h>

#include <algorithm>

#include "runtime/context.hpp"
#include "runtime/gpu.hpp"

/// Marks a lambda that either device may run. Without nvcc the sources still parse, for linting.
#ifdef __CUDACC__
#define KEYLINK_LAMBDA __host__ __device__
#else
#define KEYLINK_LAMBDA
#endif

namespace keylink::host {

constexpr unsigned kBlockThreads = 256;

#ifdef __CUDACC__
template <class Function>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_kernel(u64 first, u64 end, const __grid_constant__ Function apply) {
  const u64 i = first + u64{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (i < end) apply(i);
}
#endif

/// A loop that would leave a table inconsistent if it stopped halfway ignores interrupts.
enum class Interrupts { honoured, ignored };

/// Queues `apply(i)` for each i below `count`, in no order. On the CPU, nvcc calls a lambda through
/// a pointer, so the hottest loops pass a struct.
template <class Function>
void for_each(const Context& context, u64 count, const Function& apply,
              Interrupts interrupts = Interrupts::honoured) {
#ifdef __CUDACC__
  if (context.on_gpu()) {
    constexpr u64 kPerLaunch = u64{kBlockThreads} << 30;
    const CurrentDevice current(context.device());
    for (u64 first = 0; first < count; first += kPerLaunch) {
      const auto blocks = unsigned(divide_up(std::min(count - first, kPerLaunch), kBlockThreads));
      for_each_kernel<<<blocks, kBlockThreads, 0, context.stream()>>>(first, count, apply);
      check_cuda(cudaGetLastError());
    }
    return;
  }
#endif
  if (count < kLeastParallel) {
    // No store can reach a local copy, so its members stay in registers.
    const Function local = apply;
    for (u64 i = 0; i < count; ++i) local(i);
    return;
  }
  // An item takes from nanoseconds to, for a long row, many microseconds. So a loop that may be
  // interrupted starts with a short round, and lengthens its rounds while they are quick.
  constexpr std::chrono::milliseconds kQuickRound{25};
  const bool in_rounds = interrupts == Interrupts::honoured && can_be_interrupted();
  u64 round = in_rounds ? omp_get_max_threads() * kLeastParallel : count;
  for (u64 first = 0;;) {
    const auto start = std::chrono::steady_clock::now();
    const u64 end = std::min(first + round, count);
#pragma omp parallel for schedule(static)
    for (u64 i = first; i < end; ++i) apply(i);
    if (end == count) return;
    first = end;
    if (std::chrono::steady_clock::now() - start < kQuickRound) round *= 8;
    context.check_interrupt();
  }
}

KEYLINK_FN u64 atomic_load(const u64* word) {
#if KEYLINK_ON_GPU
  return *static_cast<const volatile u64*>(word);
#else
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

/// As `atomic_load`, but a GPU may answer with an older value from its nearest cache.
KEYLINK_FN u64 peek(const u64* word) {
#if KEYLINK_ON_GPU
  return *word;
#else
  return atomic_load(word);
#endif
}

/// Returns what the word held.
KEYLINK_FN u64 atomic_replace(u64* word, u64 expected, u64 desired) {
#if KEYLINK_ON_GPU
  return atomicCAS(word, expected, desired);
#else
  __atomic_compare_exchange_n(word, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// Returns what the word held.
KEYLINK_FN u64 atomic_exchange(u64* word, u64 value) {
#if KEYLINK_ON_GPU
  return atomicExch(word, value);
#else
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
#endif
}

KEYLINK_FN u64 atomic_add(u64* word, u64 value) {
#if KEYLINK_ON_GPU
  return atomicAdd(word, value);
#else
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
#endif
}

/// Adds one. Atomics on one address queue up, so the threads of a warp that share it add together.
KEYLINK_FN void atomic_count(u64* word) {
#if KEYLINK_ON_GPU
  const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<u64>(word));
  if (int(threadIdx.x % 32) == __ffs(peers) - 1) atomicAdd(word, u64(__popc(peers)));
#else
  atomic_add(word, 1);
#endif
}

KEYLINK_FN void atomic_or(u64* word, u64 value) {
#if KEYLINK_ON_GPU
  atomicOr(word, value);
#else
  __atomic_fetch_or(word, value, __ATOMIC_RELAXED);
#endif
}

KEYLINK_FN void atomic_lower(u64* word, u64 value) {
#if KEYLINK_ON_GPU
  atomicMin(word, value);
#else
  for (u64 seen = atomic_load(word); value < seen;) seen = atomic_replace(word, seen, value);
#endif
}

/// Reads first, so that many threads with nothing to change do not queue on the word.
KEYLINK_FN void atomic_min(u64* word, u64 value) {
  if (value < atomic_load(word)) atomic_lower(word, value);
}

/// Returns what the word held.
KEYLINK_FN u32 atomic_fetch_min(u32* word, u32 value) {
#if KEYLINK_ON_GPU
  return atomicMin(word, value);
#else
  u32 seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (value < seen && !__atomic_compare_exchange_n(word, &seen, value, false, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
  return seen;
#endif
}

/// The threads of a GPU's warp are this many neighbours in a `for_each`.
constexpr u32 kWarp = 32;

/// As `atomic_min`, for a word that the whole warp names. All its threads must make the call.
KEYLINK_FN void atomic_min_of_warp(u64* word, u64 value) {
#if KEYLINK_ON_GPU
  for (u32 apart = kWarp / 2; apart != 0; apart /= 2)
    value = min(value, __shfl_xor_sync(~0U, value, apart));
  if (threadIdx.x % kWarp != 0) return;
#endif
  atomic_min(word, value);
}

/// The sum of the values of the warp's threads, up to and including this one. All of them must make
/// the call. On the CPU, each thread is alone.
template <class Value>
KEYLINK_FN Value running_sum_of_warp(Value value) {
#if KEYLINK_ON_GPU
  for (u32 apart = 1; apart < kWarp; apart *= 2) {
    const Value earlier = __shfl_up_sync(~0U, value, apart);
    if (threadIdx.x % kWarp >= apart) value += earlier;
  }
#endif
  return value;
}

template <class Predicate>
struct NoteLeast {
  Predicate holds;
  u64* least;
  KEYLINK_FN void operator()(u64 i) const {
    if (holds(i)) atomic_min(least, i);
  }
};

/// Waits for the least i below `count` for which `holds(i)`, or `kNone`.
template <class Predicate>
u64 find_first(Context& context, u64 count, const Predicate& holds) {
  auto* least = static_cast<u64*>(context.workspace(sizeof(u64)));
  context.fill(least, 0xff, sizeof(u64));
  for_each(context, count, NoteLeast<Predicate>{holds, least});
  return context.read(least);
}

/// The positions that one of several threads takes. A GPU's threads take turns, so that a warp
/// reads neighbours, and a CPU's take a stretch each.
struct Share {
  u64 first, end, step;

  KEYLINK_FN static Share of(u64 thread, u64 threads, u64 count) {
    const u64 each = divide_up(count, threads);
    return KEYLINK_ON_GPU ? Share{thread, count, threads}
                          : Share{thread * each, std::min((thread + 1) * each, count), 1};
  }
};

template <class Term>
struct AddShare {
  Term term;
  u64 count;
  u64 threads;
  u64* sum;

  KEYLINK_FN void operator()(u64 thread) const {
    const Share share = Share::of(thread, threads, count);
    u64 own = 0;
    for (u64 i = share.first; i < share.end; i += share.step) own += term(i);
    own = running_sum_of_warp(own);
    if (own != 0 && (!KEYLINK_ON_GPU || thread % kWarp == kWarp - 1)) atomic_add(sum, own);
  }
};

/// The threads of a loop in which each takes a share of `count` items. A GPU gets `on_gpu` of them.
/// A CPU's shares are long, since each ends in atomics.
inline u64 threads_for_shares(const Context& context, u64 count, u64 on_gpu) {
  const u64 on_cpu = count < 4 * kLeastParallel ? 1 : kLeastParallel;
  return round_up(std::max<u64>(context.on_gpu() ? on_gpu : on_cpu, 1), kWarp);
}

/// Queues the adding of `term(i)` to `*sum`, for each i below `count`.
template <class Term>
void add_over(const Context& context, u64 count, const Term& term, u64* sum) {
  const u64 threads = threads_for_shares(context, count, std::min<u64>(count / 4, 1 << 18));
  for_each(context, threads, AddShare<Term>{term, count, threads, sum});
}

/// Waits for the sum of `term(i)` over each i below `count`.
template <class Term>
u64 sum_over(Context& context, u64 count, const Term& term) {
  auto* sum = static_cast<u64*>(context.workspace(sizeof(u64)));
  context.fill(sum, 0, sizeof(u64));
  add_over(context, count, term, sum);
  return context.read(sum);
}

}  // namespace keylink::host
