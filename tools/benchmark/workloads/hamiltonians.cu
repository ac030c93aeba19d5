#include "workloads/hamiltonians.hpp"

#include <algorithm>

#include <keylink/jit.hpp>

#include "../../../examples/loaded_code.hpp"
#include "harness/for_each.cuh"

namespace bench {
namespace {

constexpr int kProductRuns = 3;

constexpr const char* kHitsKernel = R"(
extern "C" __global__ void run(Table table, const unsigned long long* queries, unsigned* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = unsigned(table.find(queries[i]));
})";

constexpr const char* kProductKernel = R"(
using State = unsigned long long;
constexpr State kSiteMask = (State{1} << SITES) - 1;

__device__ inline State lowest_one(State bits) { return bits & -bits; }

template <class Visit>
__device__ void spin_ring(State state, Visit visit, int first_site = 0) {
  const State ring = state >> first_site & kSiteMask;
  for (State bonds = (ring ^ (ring >> 1 | ring << (SITES - 1))) & kSiteMask; bonds; bonds &= bonds - 1) {
    const State site = lowest_one(bonds);
    const State next = site >> (SITES - 1) ? 1 : site << 1;
    visit(state ^ (site | next) << first_site);
  }
}

template <class Visit>
__device__ void hubbard_ring(State state, Visit visit) {
  spin_ring(state, visit, 0);
  spin_ring(state, visit, SITES);
}

template <class Visit>
__device__ void two_body(State state, Visit visit) {
  for (State firsts = state; firsts; firsts &= firsts - 1) {
    for (State seconds = firsts & (firsts - 1); seconds; seconds &= seconds - 1) {
      const int sum = __ffsll(firsts) + __ffsll(seconds) - 2;
      const State others = state ^ lowest_one(firsts) ^ lowest_one(seconds);
      const State vacant = ~others & kSiteMask;
      // Bit i says whether site sum - i is vacant.
      const State partners = sum < 64 ? __brevll(vacant) >> (63 - sum) : __brevll(vacant) << (sum - 63);
      const State below_middle = (State{1} << (sum + 1) / 2) - 1;
      for (State targets = vacant & partners & below_middle; targets; targets &= targets - 1) {
        const int site = __ffsll(targets) - 1;
        visit(others | State{1} << site | State{1} << (sum - site));
      }
    }
  }
}

template <class Visit>
__device__ void one_body(State state, Visit visit) {
  for (State ones = state; ones; ones &= ones - 1) {
    const State half = lowest_one(ones) > kSiteMask ? kSiteMask << SITES : kSiteMask;
    for (State vacant = ~state & half; vacant; vacant &= vacant - 1) {
      visit(state ^ lowest_one(ones) ^ lowest_one(vacant));
    }
  }
}

extern "C" __global__ void run(Table table, const State* states, long long first_row, int rows,
                               const double* __restrict__ x, double* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0;
  TERMS(STATE(first_row + row), [&](State other) {
    const long long column = table.find(other);
    if (column >= 0) sum += x[column];
  });
  y[row] = sum;
})";

LoadedCode compile(const Finder& finder, const char* kernel,
                   const std::vector<std::string>& macros) {
  keylink::jit::CompileOptions options;
  options.arch = gpu_arch();
  options.compiler_options = macros;
  return LoadedCode(keylink::jit::compile(finder.source + kernel, options).bytes);
}

/// Whole numbers, so that a row's sum is exact in any order, and a wrong column shows.
Buffer<double> input_vector(u64 size) {
  Buffer<double> x(size);
  for_each(size, [out = x.data()] __device__(u64 i) { out[i] = double(scramble(i + 1) >> 32); });
  return x;
}

void require_same(const std::string& what, const Buffer<double>& a, const Buffer<double>& b) {
  require_all(what.c_str(), a.size(), [left = a.data(), right = b.data()] __device__(u64 i) {
    return left[i] == right[i];
  });
}

}  // namespace

Product::Product(const Buffer<u64>& states, Hamiltonian hamiltonian, u64 most_rows)
    : states_(states),
      hamiltonian_(hamiltonian),
      x_(input_vector(states.size())),
      y_(std::min(most_rows, states.size())) {}

double Product::milliseconds(const Finder& finder, bool by_position) {
  const char* const terms[] = {"spin_ring", "hubbard_ring", "two_body", "one_body"};
  const LoadedCode code =
      compile(finder, kProductKernel,
              {std::string("-DTERMS=") + terms[hamiltonian_.kind],
               "-DSITES=" + std::to_string(hamiltonian_.sites),
               by_position ? "-DSTATE(i)=table.key_at(i)" : "-DSTATE(i)=states[i]"});
  CUfunction kernel = code.find("run");
  const u64 rows = y_.size();
  y_.poison();
  const double ms = median_gpu_ms(
      [&] {
        LoadedCode::launch(kernel, unsigned((rows + kThreads - 1) / kThreads), kThreads,
                           finder.argument, states_.data(), i64(states_.size() - rows) / 2,
                           int(rows), x_.data(), y_.data());
      },
      kProductRuns);
  if (expected_) {
    require_same(finder.name, y_, *expected_);
  } else {
    expected_ = std::exchange(y_, Buffer<double>(rows));
  }
  return ms;
}

double hit_rate(const Finder& finder, const Queries<u64>& hits) {
  const LoadedCode code = compile(finder, kHitsKernel, {});
  CUfunction kernel = code.find("run");
  return checked_rate(finder.name.c_str(), hits.expected, [&](u32* results) {
    LoadedCode::launch(kernel, kQueries / kThreads, kThreads, finder.argument, hits.keys.data(),
                       results);
  });
}

}  // namespace bench
