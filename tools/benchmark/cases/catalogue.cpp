#include "cases/catalogue.hpp"

#include <array>
#include <stdexcept>

#include "key_sets/key_sets.hpp"

namespace bench {
namespace {

constexpr double kMegabyte = 1e6;
constexpr u64 kTenMillion = 10'000'000;
constexpr u64 kHundredMillion = 100'000'000;
constexpr u64 kBillion = 1'000'000'000;
constexpr u64 kFourBillion = 4'000'000'000;

/// `others`, with one more goal.
Goals with_goal(Goal Goals::*figure, Goal goal, Goals others = {}) {
  others.*figure = goal;
  return others;
}

Goals near_floor(Goal share, Goal bytes_per_key) {
  return with_goal(&Goals::hit_to_floor, share, with_goal(&Goals::bytes_per_key, bytes_per_key));
}

Goals ahead_of_cuco(Goal ratio, const Goals& others) {
  return with_goal(&Goals::hit_to_cuco, ratio, others);
}

Goals size_at_most(double bytes) { return with_goal(&Goals::bytes, at_most(bytes)); }

Goals quick_build() { return with_goal(&Goals::build_ms, at_most({}, 1)); }

/// Adds a case such as `shuffled_case` at each of these powers of ten, as "family-1e8".
void add_sizes(std::vector<Case>& cases, const std::string& family,
               void (*run)(Result&, u64, const Goals&), std::initializer_list<int> exponents,
               const Goals& goals) {
  for (const int exponent : exponents) {
    u64 count = 1;
    for (int i = 0; i < exponent; ++i) count *= 10;
    cases.push_back({family + "-1e" + std::to_string(exponent),
                     [=](Result& result) { run(result, count, goals); }});
  }
}

/// `builds` has the goals against cuCollections at 1e4, 1e6, 1e8 and 1e9 keys.
template <class Key>
void add_shuffled(std::vector<Case>& cases, Goals goals, const std::array<Goal, 4>& builds) {
  const std::string family = "shuffled" + std::to_string(8 * sizeof(Key));
  goals.miss_to_floor = at_least(0.85);
  goals.hit_to_cuco = at_least(1.2);
  goals.jit_to_header = at_least(0.9);
  const auto add = [&](int exponent, Goal build, const Goals& others) {
    add_sizes(cases, family, shuffled_case<Key>, {exponent},
              with_goal(&Goals::build_to_cuco, build, others));
  };
  add(4, builds[0], quick_build());
  add(6, builds[1], {});
  add(7, {}, {});
  add(8, builds[2], goals);
  add(9, builds[3], goals);
}

void add_packed(std::vector<Case>& cases) {
  const auto add_ids = [&](const char* name, u64 range, double bytes_per_key) {
    const Goals goals = near_floor(at_least(0.95), at_most(bytes_per_key));
    cases.push_back({name, [=](Result& out) { id_case(out, kHundredMillion, range, goals); }});
  };
  add_ids("packed-permutation", kHundredMillion, 4.5);
  add_ids("packed-ids31", u64{1} << 31, 8.5);
  add_ids("packed-ids40", u64{1} << 40, 12.5);
  cases.push_back({"packed-voxels", [](Result& out) {
                     voxel_case(out, kHundredMillion, near_floor(at_least(0.9), at_most(14)));
                   }});
  cases.push_back(
      {"packed-hubbard16", [](Result& out) { hubbard_pairs_case(out, 16, at_most(1.01)); }});
}

template <class Key>
void add_sorted(std::vector<Case>& cases, double bytes_per_key) {
  const std::string family = "sorted" + std::to_string(8 * sizeof(Key));
  const Goal ahead = at_least({}, 1);
  add_sizes(cases, family, sorted_case<Key>, {4}, ahead_of_cuco(ahead, quick_build()));
  add_sizes(cases, family, sorted_case<Key>, {6, 7}, ahead_of_cuco(ahead, {}));
  add_sizes(cases, family, sorted_case<Key>, {8, 9},
            with_goal(&Goals::hit_to_prefix, at_least(1.8),
                      ahead_of_cuco(ahead, near_floor(at_least({}, 0.8), at_most(bytes_per_key)))));
}

Goals trie_goals(Goal to_search, Goals size) {
  size.hit_to_search = to_search;
  size.build_rate = at_least(2, 4);
  return size;
}

Buffer<u64> sector_states(Sector sector) {
  return sector_keys<u64>(sector, 0, sector.count_table().back());
}

std::vector<Basis> bases() {
  const Goals half_a_byte = with_goal(&Goals::bytes_per_key, at_most(0.5));
  const Goals linked = with_goal(&Goals::jit_to_header, at_least(0.9), size_at_most(kMegabyte));
  return {
      {"spin32", [] { return sector_states(spin(32)); }, trie_goals(at_least(65, 75), linked)},
      {"hall14", [] { return sector_states(hall(14)); },
       trie_goals(at_least(33, 43), size_at_most(kMegabyte))},
      {"ring36", [] { return representatives(Symmetry(36, 1, false), 252'088'496); },
       trie_goals(at_least(16, 28), half_a_byte)},
      {"torus36", [] { return representatives(Symmetry(6, 6, true), 126'056'625); },
       trie_goals(at_least(16, 22), half_a_byte)},
  };
}

void add_clustered(std::vector<Case>& cases) {
  const Goals quick = with_goal(&Goals::build_rate, at_least(1.5));
  const Goals thin = with_goal(&Goals::hit_to_prefix, at_least({}, 1.2),
                               with_goal(&Goals::bytes_per_key, at_most({}, 12.5), quick));
  const Goal ahead = at_least({}, 1.1);
  const Hamiltonian ring{Hamiltonian::spin_ring, 32};
  const Hamiltonian sphere{Hamiltonian::two_body, 40};
  constexpr u64 kAllRows = kBillion;
  constexpr u64 kSomeRows = u64{1} << 23;
  const Model models[] = {
      {{"spin32", [] { return sector_states(spin(32)); }, quick},
       ring,
       kAllRows,
       16,
       at_least(2.1),
       at_least(0.8, 1)},
      {{"hubbard16", [] { return hubbard_states(16); }, quick},
       {Hamiltonian::hubbard_ring, 16},
       kAllRows,
       16,
       at_least(1.7),
       at_least(0.7, 1)},
      {{"hall14", [] { return sector_states(hall(14)); }, quick},
       sphere,
       kSomeRows,
       20,
       at_least(2.1),
       at_least(1.4)},
      {{"spin32of4", [] { return thinned(spin(32), 0.25); }, thin}, ring, kAllRows, 0, ahead, {}},
      {{"spin32of50", [] { return thinned(spin(32), 0.02); }, thin}, ring, kAllRows, 0, ahead, {}},
      {{"selected", selected_states, thin}, ring, kAllRows, 0, ahead, {}},
      {{"hall14of4", [] { return thinned(hall(14), 0.25); }, thin},
       sphere,
       kSomeRows,
       0,
       ahead,
       {}},
      {{"chem52", chemistry_states, thin}, {Hamiltonian::one_body, 26}, kSomeRows, 0, ahead, {}}};
  for (const Model& model : models) {
    cases.push_back({"matvec-" + model.basis.name, [=](Result& out) { model_case(out, model); }});
  }

  const Goals goals =
      with_goal(&Goals::build_rate, at_least(1.5), near_floor(at_least({}, 0.5), at_most({}, 10)));
  const std::pair<const char*, Skew> skews[] = {{"outlier", Skew::outlier},
                                                {"log", Skew::log_uniform},
                                                {"bursts", Skew::bursts},
                                                {"edges", Skew::edges},
                                                {"morton", Skew::morton}};
  for (const auto& [name, skew] : skews) {
    cases.push_back({std::string("skewed-") + name,
                     [goals, kind = skew](Result& out) { skewed_case(out, kind, goals); }});
  }
}

template <class Key>
Case sector_chunks(const std::string& name, Sector sector, double bytes) {
  return {"chunks-" + name,
          [=](Result& result) { sector_chunks_case<Key>(result, sector, size_at_most(bytes)); }};
}

template <class Key>
void add_mutable(std::vector<Case>& cases) {
  const std::string family = "mutable" + std::to_string(8 * sizeof(Key));
  cases.push_back({family + "-1e8", [](Result& out) {
                     mutable_case<Key>(out, kHundredMillion, at_least(0.95), at_least(1.2));
                   }});
  cases.push_back(
      {family + "-skew", [](Result& out) { skew_case<Key>(out, kHundredMillion, at_least(0.9)); }});
  cases.push_back(
      {family + "-load90", [](Result& out) { high_load_case<Key>(out, kHundredMillion); }});
}

void add_bulk_calls(std::vector<Case>& cases, bool on_gpu) {
  const std::string prefix = on_gpu ? "gpu-" : "cpu-";
  const keylink::Device device = on_gpu ? keylink::Device::cuda() : keylink::Device::cpu();
  const auto add = [&](const char* name, const std::function<void(Result&)>& run) {
    cases.push_back({prefix + name, run, on_gpu});
  };
  add("bulk", [=](Result& out) { bulk_case(out, device, spin(on_gpu ? 28 : 26)); });
  add("slot-order", [=](Result& out) { slot_order_case(out, device, kTenMillion, at_least(0.5)); });
  add("repeats-first",
      [=](Result& out) { repeats_first_case(out, device, kTenMillion, at_least(0.67, 0.9)); });
}

}  // namespace

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  add_shuffled<u32>(cases, near_floor(at_least(0.92, 0.95), at_most(8.5)),
                    {{{}, {}, at_least(1, 1.7), {}}});
  add_shuffled<u64>(cases, near_floor(at_least(0.90, 0.95), at_most(21, 20)),
                    {at_least(0.35), at_least(0.6), at_least(1.5), at_least(1.25)});

  add_packed(cases);

  for (const Basis& basis : bases()) {
    cases.push_back({basis.name, [=](Result& result) { basis_case(result, basis); }});
  }
  cases.push_back({"product-spin32",
                   [](Result& result) { product_case(result, at_least(1.4, 1.7), at_least(6)); }});
  cases.push_back({"spin16", [](Result& out) { small_basis_case(out, spin(16), quick_build()); }});
  add_clustered(cases);
  add_sorted<u32>(cases, 4);
  add_sorted<u64>(cases, 12);
  cases.push_back(sector_chunks<u64>("spin35", spin(35), kMegabyte));
  cases.push_back(sector_chunks<u64>("hall15", hall(15), 2 * kMegabyte));
  cases.push_back(sector_chunks<u128>("6of100", {100, 6, 0}, 2 * kMegabyte));
  cases.push_back({"rule-hall16", [](Result& out) { hall_rule_case(out, 16, at_most(500)); }});

  add_sizes(cases, "map32", map_case<u32>, {8, 9},
            ahead_of_cuco(at_least(1), near_floor(at_least(0.90), at_most(11))));
  add_sizes(cases, "map64", map_case<u64>, {8, 9},
            with_goal(&Goals::build_to_cuco, at_least(1),
                      ahead_of_cuco(at_least(1), near_floor(at_least(0.88), at_most(33)))));
  const Goals present = near_floor(at_least(0.90), at_most(9));
  add_sizes(cases, "present64", assume_present_case, {8, 9}, present);
  add_sizes(cases, "wide128", wide_case<u128>, {8, 9}, near_floor(at_least(0.45), {}));
  add_sizes(cases, "rows12", wide_case<Row12>, {8, 9}, near_floor(at_least(0.45), {}));

  add_mutable<u32>(cases);
  add_mutable<u64>(cases);
  const auto add_multimap = [&](u64 repeats, Goal build) {
    cases.push_back({"multimap-" + std::to_string(repeats), [=](Result& out) {
                       multimap_case(out, kHundredMillion, repeats, build, at_least(1));
                     }});
  };
  add_multimap(1, at_least(0.8));
  add_multimap(8, at_least(1.1));
  add_multimap(1000, {});
  cases.push_back({"partition-1e8", [](Result& out) {
                     partition_case(out, kHundredMillion, 8, at_least(40), at_most(1.02));
                   }});
  cases.push_back(
      {"counter-1e9", [](Result& out) { counter_case(out, kBillion, at_least(0.85)); }});

  add_bulk_calls(cases, true);
  add_bulk_calls(cases, false);
  cases.push_back({"cpu-small-batches",
                   [](Result& out) { small_batches_case(out, kTenMillion, at_most(1)); }, false});

  constexpr u64 kPastInt32 = (u64{1} << 31) + 1;
  constexpr u64 kPastUint32 = (u64{1} << 32) + 1;
  cases.push_back({"limit-keys32", [](Result& out) { many_keys_case<u32>(out, kPastInt32); }});
  cases.push_back({"limit-keys64", [](Result& out) { many_keys_case<u64>(out, kPastInt32); }});
  cases.push_back({"limit-queries", [](Result& out) { many_queries_case(out, kPastUint32); }});
  cases.push_back({"cpu-spin28", [](Result& out) { cpu_case(out, spin(28), at_least(1)); }, false});

  cases.push_back(
      {"huge-sorted64-4e9", [](Result& result) { sorted_chunks_case(result, kFourBillion, {}); }});
  cases.push_back({"huge-present64-4e9", [=](Result& result) {
                     assume_present_from_host_case(result, kFourBillion, present);
                   }});
  return cases;
}

Basis basis_named(const std::string& name) {
  for (const Basis& basis : bases()) {
    if (basis.name == name) return basis;
  }
  throw std::invalid_argument("no key set is named '" + name + "'; see --help");
}

}  // namespace bench
