#include "counter/counter.hpp"
#include "runtime/parallel.hpp"
#include "runtime/status.hpp"

namespace keylink::host {
namespace {

using device::Counter;

struct HashAny {
  Counter counter;
  Items keys;
  KEYLINK_FN u64 operator()(u64 i) const {
    return counter.common.has(device::kRowKeys) ? counter.hash(keys.at(i), keys.bytes)
                                                : counter.hash(keys.integer(i));
  }
};

/// With no branch before its load, several of these can be in flight in one thread.
template <class Key>
struct HashPacked {
  const Key* keys;
  KEYLINK_FN u64 operator()(u64 i) const {
    return Counter::hash_integer(device::Integer::from(keys[i]));
  }
};

template <class Hash>
struct AddOne {
  Counter counter;
  Hash hash;
  KEYLINK_FN void operator()(u64 i) const { counter.add(hash(i)); }
};

#ifdef __CUDACC__
constexpr unsigned kThreads = 1024;
constexpr u32 kMostSharedPrecision = 15;
constexpr u32 kInFlight = 4;

/// Each block adds its keys to a copy of the registers in shared memory, and then merges that back.
template <class Hash>
__global__ void __launch_bounds__(kThreads, 1)
    add_through_shared(Counter counter, Hash hash, u64 count) {
  extern __shared__ u32 copy[];
  const u32 words = (1U << counter.precision) / 4;
  for (u32 w = threadIdx.x; w < words; w += kThreads)
    copy[w] = device::load_half(counter.registers() + 4 * w);
  __syncthreads();

  const auto* ranks = reinterpret_cast<const volatile u8*>(copy);
  Counter local = counter;
  local.common.address = reinterpret_cast<u64>(copy) - device::kHeaderBytes;
  const auto add = [&](u64 hashed) {
    // Nearly every key fails this cheaper test, on the 32 bits after the register's number.
    const int zeros = __clz(int(hashed << counter.precision >> 32));
    if (zeros >= min(int{ranks[counter.register_of(hashed)]}, 32)) local.add(hashed);
  };
  const u64 step = u64{gridDim.x} * kThreads;
  u64 i = u64{blockIdx.x} * kThreads + threadIdx.x;
  for (; (i | 31) + (kInFlight - 1) * step < count; i += kInFlight * step) {
    u64 hashes[kInFlight];
    KEYLINK_UNROLL
    for (u32 k = 0; k < kInFlight; ++k) hashes[k] = hash(i + k * step);
    KEYLINK_UNROLL
    for (const u64 hashed : hashes) add(hashed);
    // Threads leave a loop of atomics one by one, and would stay apart, at a tenth of the speed.
    __syncwarp();
  }
  for (; i < count; i += step) add(hash(i));
  __syncthreads();

  for (u32 w = threadIdx.x; w < words; w += kThreads) {
    auto* word = reinterpret_cast<u32*>(counter.registers()) + w;
    for (u32 held = *static_cast<volatile u32*>(word); __vmaxu4(held, copy[w]) != held;) {
      const u32 wanted = __vmaxu4(held, copy[w]);
      const u32 found = atomicCAS(word, held, wanted);
      held = found == held ? wanted : found;
    }
  }
}
#endif

template <class Hash>
void add_all(const Context& context, const Counter& counter, const Hash& hash, u64 count) {
#ifdef __CUDACC__
  if (context.on_gpu() && counter.precision <= kMostSharedPrecision && count >= 1 << 20) {
    const CurrentDevice current(context.device());
    const std::size_t shared_bytes = std::size_t{1} << counter.precision;
    int processors = 0;
    int blocks_each = 0;
    check_cuda(
        cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, context.device().id));
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, add_through_shared<Hash>,
                                                             kThreads, shared_bytes));
    add_through_shared<<<processors * blocks_each, kThreads, shared_bytes, context.stream()>>>(
        counter, hash, count);
    return check_cuda(cudaGetLastError());
  }
#endif
  for_each(context, count, AddOne<Hash>{counter, hash});
}

}  // namespace

void add_to_counter(Context& context, const keylink_table& table, const Items& keys) {
  const Counter counter = registers_of(table);
  check_query_type(table, keys.type);
  each_window(context, keys, [&](u64 /*first*/, const Items& part) {
    if (!is_integer(part.type) || part.bytes != 8 || part.alignment != 8 || !part.packed()) {
      add_all(context, counter, HashAny{counter, part}, part.count);
    } else if (part.type.kind == KEYLINK_INT) {
      add_all(context, counter, HashPacked<i64>{reinterpret_cast<const i64*>(part.data)},
              part.count);
    } else {
      add_all(context, counter, HashPacked<u64>{reinterpret_cast<const u64*>(part.data)},
              part.count);
    }
  });
  if (LocalItems::needs_copy(context, keys)) context.wait();
}

void merge_counters(Context& context, const keylink_table& table, const keylink_table& from) {
  const Counter counter = registers_of(table);
  const Counter other = registers_of(from);
  if (other.precision != counter.precision) {
    fail(KEYLINK_INVALID_ARGUMENT, "cannot merge a counter of precision ", other.precision,
         " into one of precision ", counter.precision);
  }
  check_query_type(table, from.header.key_type);
  const LocalItems local(context, Items(reinterpret_cast<void*>(other.registers()),
                                        u64{1} << other.precision, dtype_of<u8>(), from.device));
  const auto* ranks = reinterpret_cast<const u8*>(local.items().data);
  for_each(context, local.items().count,
           [=] KEYLINK_LAMBDA(u64 i) { counter.raise(u32(i), ranks[i]); });
  context.wait();
}

}  // namespace keylink::host
