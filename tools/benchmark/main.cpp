// The benchmark of the C++ library. Each folder may include only those above it in this list:
//
//   harness/    the command line, timing, GPU memory and the report
//   key_sets/   the keys
//   workloads/  queries with their right answers, and the kernels that every method runs
//   baselines/  cuCollections and binary searches
//   cases/      KeyLink's measurements; catalogue.cpp gives each case its name and goals
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include <keylink/placement.hpp>

#include "baselines/cucollections.hpp"
#include "cases/catalogue.hpp"
#include "harness/arguments.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

/// Runs cases, and reports each as it ends, so that a run cut short loses nothing.
class Runner {
 public:
  explicit Runner(std::string json) : json_(std::move(json)) {
    if (has_gpu_) keep_pool_warm();
    save();
    std::cout << "KeyLink " << keylink_version() << " on " << card_
              << (kHaveCuco ? "" : ", built without cuCollections") << '\n'
              << kLegend << std::endl;
  }

  void run(const Case& test) {
    if (test.needs_gpu && !has_gpu_) {
      std::cout << test.name << " skipped: it needs a GPU" << std::endl;
      return;
    }
    Result result;
    result.name = test.name;
    result.seconds = 1e-3 * wall_ms([&] {
                       try {
                         if (test.needs_gpu) trim_pool();
                         test.run(result);
                       } catch (const std::exception& error) {
                         result.error = error.what();
                       }
                     });
    add(result);
  }

  void sweep(const Basis& basis) {
    if (!has_gpu_) throw std::runtime_error("--sweep-strides needs a GPU");
    trim_pool();
    sweep_strides(basis, [&](const Result& result) { add(result); });
  }

  [[nodiscard]] int finish() const {
    std::cout << summary(results_) << '\n';
    const auto failed = [](const Result& result) { return !result.error.empty(); };
    return std::any_of(results_.begin(), results_.end(), failed) ? 1 : 0;
  }

 private:
  void add(const Result& result) {
    std::cout << line(result) << std::endl;
    results_.push_back(result);
    save();
  }

  void save() const {
    if (!json_.empty()) write_json(json_, card_, results_);
  }

  bool has_gpu_ = keylink::gpu_count() > 0;
  std::string card_ = has_gpu_ ? gpu_name() : "no GPU";
  std::string json_;
  std::vector<Result> results_;
};

int run(const Arguments& arguments) {
  if (arguments.help) {
    std::cout << kUsage;
    return 0;
  }
  std::vector<std::string> names;
  std::vector<Case> selected;
  for (const Case& test : all_cases()) {
    names.push_back(test.name);
    if (arguments.selects(test.name)) selected.push_back(test);
  }
  arguments.require_known(names);
  std::vector<Basis> sweeps(arguments.sweeps.size());
  std::transform(arguments.sweeps.begin(), arguments.sweeps.end(), sweeps.begin(), basis_named);
  if (arguments.list) {
    for (const Case& test : selected) std::cout << test.name << '\n';
    return 0;
  }

  Runner runner(arguments.json);
  for (const Case& test : selected) runner.run(test);
  for (const Basis& basis : sweeps) runner.sweep(basis);
  return runner.finish();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(bench::Arguments({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    std::cerr << "keylink-benchmark: " << error.what() << '\n';
    return 2;
  }
}
