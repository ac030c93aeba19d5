// Runs the release's bitcode on the CPU. bitcode_for_cpu.sh turns each inline PTX instruction into
// a call to one of the functions below. One thread runs them, so none needs to be atomic.
#include <cstdint>
#include <cstring>

#include "module_lookups.hpp"
#include "routes.hpp"

void release::bitcode_on_cpu(const Request& request) { answer_all<ModuleLookups>(request); }

namespace {

using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

struct Pair {
  u64 low, high;
};

template <class T>
T load(u64 address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof value);
  return value;
}

/// Returns what the address held.
template <class T>
T exchange(u64 address, T value) {
  const T held = load<T>(address);
  std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
  return held;
}

template <class T>
T add(u64 address, T value) {
  return exchange<T>(address, load<T>(address) + value);
}

template <class T>
T compare_and_swap(u64 address, T expected, T value) {
  return load<T>(address) == expected ? exchange(address, value) : load<T>(address);
}

}  // namespace

extern "C" {
u16 ptx_ld_global_nc_u16(u64 at) { return load<u16>(at); }
u32 ptx_ld_global_nc_u32(u64 at) { return load<u32>(at); }
u64 ptx_ld_global_nc_u64(u64 at) { return load<u64>(at); }
Pair ptx_ld_global_nc_v2_u64(u64 at) { return load<Pair>(at); }
u32 ptx_ld_u32(u64 at) { return load<u32>(at); }
Pair ptx_ld_v2_u64(u64 at) { return load<Pair>(at); }
Pair ptx_ld_relaxed_gpu_v2_u64(u64 at) { return load<Pair>(at); }
void ptx_st_relaxed_gpu_u32(u64 at, u32 value) { exchange(at, value); }
void ptx_st_relaxed_gpu_u64(u64 at, u64 value) { exchange(at, value); }
void ptx_st_relaxed_gpu_v2_u64(u64 at, u64 low, u64 high) { exchange(at, Pair{low, high}); }
u32 ptx_atom_cas_b32(u64 at, u32 old, u32 value) { return compare_and_swap(at, old, value); }
u64 ptx_atom_cas_b64(u64 at, u64 old, u64 value) { return compare_and_swap(at, old, value); }
u32 ptx_atom_add_u32(u64 at, u32 value) { return add(at, value); }
u64 ptx_atom_add_u64(u64 at, u64 value) { return add(at, value); }
float ptx_atom_add_f32(u64 at, float value) { return add(at, value); }
double ptx_atom_add_f64(u64 at, double value) { return add(at, value); }
u64 ptx_mad_wide_u32(u32 index, u32 size, u64 array) { return u64{index} * size + array; }
void ptx_fence_acq_rel_gpu() {}
void ptx_brkpt() { __builtin_trap(); }
u64 ptx_empty(u64 word) { return word; }
}
