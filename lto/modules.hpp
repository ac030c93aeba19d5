// The modules of exported functions, in each form.
#pragma once

#include <string>
#include <vector>

#include "nvrtc.hpp"

namespace keylink::lto {

/// The oldest compute capability that KeyLink serves.
constexpr int kOldestArch = 70;
/// The oldest that CUDA 13 knows, and so the oldest that every NVRTC can compile for.
constexpr int kDefaultArch = 75;

const std::vector<std::string>& module_names();

/// Throws std::invalid_argument unless `name` is a module's.
void check_module(const std::string& name);
/// Throws std::invalid_argument unless `arch` is a compute capability that KeyLink serves.
void check_arch(int arch);

/// `preamble` comes before the module's source.
Output compile_module(const Nvrtc& nvrtc, const std::string& name, Form form, int arch,
                      const std::string& preamble = "");
/// Every module has bitcode, and so has "shaped_" with the name of an index's or a map's.
bool has_bitcode(const std::string& name);
std::string module_bitcode(const std::string& name);

}  // namespace keylink::lto
