// Runs the kernels of kernels.cuh, in each of the ways that they can reach the lookups.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <keylink/span.hpp>
#include <keylink/table.hpp>

#include "../../examples/loaded_code.hpp"
#include "operation.hpp"

enum class Route { cpu, ltoir, ptx, debug, header, bitcode };

class Runner {
 public:
  /// Compiles and loads the route's kernels.
  explicit Runner(Route route);

  Route route() const { return route_; }
  keylink::Device device() const {
    return route_ == Route::cpu ? keylink::Device::cpu() : keylink::Device::cuda();
  }

  bool has(const std::string& kernel) const { return find_kernel(kernel) != nullptr; }
  std::size_t kernels_launched() const { return launched_.size(); }

  /// The kernel's output for each input.
  template <class Out, class In>
  std::vector<Out> run(const std::string& kernel, const keylink::Table& table, Operation operation,
                       const std::vector<In>& inputs) const {
    keylink::Array<In> in(inputs.size(), device());
    keylink::Array<Out> out(inputs.size(), device());
    keylink::copy(inputs, in);
    launch(kernel, table.raw_view(), operation, in.data(), out.data(), int(inputs.size()));
    std::vector<Out> outputs(inputs.size());
    keylink::copy(out, outputs);
    return outputs;
  }

 private:
  void launch(const std::string& kernel, keylink_view view, Operation operation, const void* in,
              void* out, int count) const;
  void* find_kernel(const std::string& name) const;

  Route route_;
  std::vector<LoadedCode> loaded_;
  mutable std::set<std::string> launched_;
};
