// The measurements. Each throws if a result is wrong.
#pragma once

#include <functional>
#include <string>

#include <keylink/placement.hpp>

#include "harness/gpu.hpp"
#include "harness/report.hpp"
#include "key_sets/clustered_keys.hpp"
#include "key_sets/keys.hpp"
#include "workloads/hamiltonians.hpp"

namespace bench {

/// The bounds that a case is held to, by figure. `hit_to_floor` is for the figure "hit/floor": how
/// many times as fast a hit is as the floor.
struct Goals {
  Goal bytes, bytes_per_key, build_ms, build_rate;
  Goal hit_to_floor, miss_to_floor, hit_to_search, hit_to_prefix, hit_to_cuco;
  Goal build_to_cuco, jit_to_header;
};

/// Ascending physics states that fit on the GPU at once.
struct Basis {
  std::string name;
  std::function<Buffer<u64>()> generate;
  Goals goals;
};

/// A basis with its Hamiltonian, and the goals for a product with a tuned, specialised index.
struct Model {
  Basis basis;
  Hamiltonian hamiltonian;
  u64 most_rows;
  int lin_bits;  ///< the low half of Lin tables, or 0 for a thinned basis, which they cannot index
  Goal to_prefix, to_lin;
};

// ---- Shuffled keys. A wide key has more than 8 bytes. ----

template <class Key>
void shuffled_case(Result& result, u64 count, const Goals& goals);
template <class Key>
void map_case(Result& result, u64 count, const Goals& goals);
template <class Key>
void wide_case(Result& result, u64 count, const Goals& goals);
void assume_present_case(Result& result, u64 count, const Goals& goals);
void assume_present_from_host_case(Result& result, u64 count, const Goals& goals);
template <class Key>
void many_keys_case(Result& result, u64 count);
void many_queries_case(Result& result, u64 count);

// ---- Keys of a short range ----

/// Shuffled 64-bit keys, among `range` neighbouring numbers.
void id_case(Result& result, u64 count, u64 range, const Goals& goals);
/// Shuffled rows of three 64-bit integers, each in a range of 1,000.
void voxel_case(Result& result, u64 count, const Goals& goals);
/// A Hubbard basis as sorted pairs, beside the same basis as words.
void hubbard_pairs_case(Result& result, int sites, const Goal& to_words);

// ---- Ascending keys ----

template <class Key>
void sorted_case(Result& result, u64 count, const Goals& goals);
void basis_case(Result& result, const Basis& basis);
void small_basis_case(Result& result, Sector sector, const Goals& goals);
void product_case(Result& result, const Goal& to_prefix, const Goal& to_cuco);
template <class Key>
void sector_chunks_case(Result& result, Sector sector, const Goals& goals);
/// Builds a Hall sector from its rule on one CPU core. The other figures are of the same table, as
/// built from its listed keys.
void hall_rule_case(Result& result, int particles, const Goal& rule_ms);
void sorted_chunks_case(Result& result, u64 count, const Goals& goals);
void model_case(Result& result, const Model& model);
void skewed_case(Result& result, Skew skew, const Goals& goals);
void cpu_case(Result& result, Sector sector, const Goal& speedup);

// ---- Mutable tables, the multimap and the counter ----

template <class Key>
void mutable_case(Result& result, u64 count, const Goal& to_cuco, const Goal& hit_to_cuco);
template <class Key>
void skew_case(Result& result, u64 count, const Goal& equal_to_cuco);
template <class Key>
void high_load_case(Result& result, u64 count);
void multimap_case(Result& result, u64 count, u64 repeats, const Goal& build_to_cuco,
                   const Goal& retrieve_to_cuco);
void counter_case(Result& result, u64 count, const Goal& to_read);
void partition_case(Result& result, u64 count, u32 parts, const Goal& rate,
                    const Goal& largest_to_mean);

// ---- Bulk calls, on either device ----

/// Every kind of table, with as many keys as the sector has.
void bulk_case(Result& result, keylink::Device device, Sector sector);
/// An empty map that may grow takes keys in the order of another map's slots.
void slot_order_case(Result& result, keylink::Device device, u64 count, const Goal& to_random);
/// An empty map that may grow takes one batch: `count` repeats of a few keys, then `count` new.
void repeats_first_case(Result& result, keylink::Device device, u64 count, const Goal& to_shuffled);
/// A CPU map of `count` keys, which is near its capacity, takes batches of 1,000.
void small_batches_case(Result& result, u64 count, const Goal& batch_ms);

/// Reports the hit rate under the automatic strides, and then climbs to faster ones nearby.
void sweep_strides(const Basis& basis, const std::function<void(const Result&)>& report);

}  // namespace bench
