// The ground-state energy of the spin-1/2 Heisenberg ring, by Lanczos iteration. A KeyLink index
// stands in for the basis: key_at gives a row's state, and find gives a state's column.
#include <charconv>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "basis.hpp"
#include "bethe.hpp"
#include "cpu_ring.hpp"
#include "gpu_ring.hpp"
#include "lanczos.hpp"

namespace {

constexpr double kTolerance = 1e-8;
constexpr const char* kUsage =
    "usage: heisenberg_ring [N]\n"
    "N is the number of sites, and is even: by default 28 on a GPU, and 20 on the CPU.";

int parse_sites(const std::string& text, bool on_gpu) {
  const int most = on_gpu ? 34 : 28;
  int sites = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, sites).ptr != end || sites < 4 || sites > most ||
      sites % 2 != 0) {
    throw std::invalid_argument("N must be an even number from 4 to " + std::to_string(most) +
                                (on_gpu ? "" : " on the CPU") + ", not '" + text + "'");
  }
  return sites;
}

bool solve(int sites, bool on_gpu) {
  if (!on_gpu) std::puts("There is no GPU, so the same lookups run on the CPU.");
  std::printf("Indexing the basis of a ring of %d sites\n", sites);
  std::fflush(stdout);
  const Basis basis = build_basis(sites, on_gpu ? keylink::Device::cuda() : keylink::Device::cpu());
  const GroundState ground =
      on_gpu ? lanczos(GpuRing(basis, sites)) : lanczos(CpuRing(basis, sites));

  const double exact = bethe_energy(sites);
  const double differing_pairs = sites * sites / (2.0 * (sites - 1));  // in the average state
  const double product_seconds = ground.product_seconds / ground.steps;
  std::printf("energy   %.10f after %d steps\n", ground.energy, ground.steps);
  std::printf("exact    %.10f from the Bethe ansatz\n", exact);
  std::printf("device   %s\n", on_gpu ? first_gpu().name : "CPU");
  std::printf("table    %s, %zu bytes for %lld states\n", to_string(basis.layout()), basis.nbytes(),
              static_cast<long long>(basis.size()));
  std::printf("lookups  %.3g billion a second; a product takes %.3g ms\n",
              double(basis.size()) * differing_pairs / product_seconds / 1e9,
              product_seconds * 1e3);
  return std::abs(ground.energy - exact) <= kTolerance;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2) throw std::invalid_argument(std::string("too many arguments\n") + kUsage);
  if (argc == 2 && (argv[1] == std::string("--help") || argv[1] == std::string("-h"))) {
    std::puts(kUsage);
    return 0;
  }
  const bool on_gpu = keylink::gpu_count() > 0;
  const int default_sites = on_gpu ? 28 : 20;
  if (solve(argc == 2 ? parse_sites(argv[1], on_gpu) : default_sites, on_gpu)) return 0;
  std::fprintf(stderr, "heisenberg_ring: the energy is off by more than %g\n", kTolerance);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "heisenberg_ring: %s\n", error.what());
  return 2;
}
