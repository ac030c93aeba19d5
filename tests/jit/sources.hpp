// The test kernels, and how to compile them.
#pragma once

#include <string>
#include <vector>

#include <keylink/jit.hpp>

extern const char* const kKernelsText;
extern const char* const kOperationText;
/// The kernels, linked with the bitcode by LLVM 14; empty if that was absent at build time.
extern const char* const kPtxFromBitcode;
extern const char* const kSamplePtxFromBitcode;

/// Every kind and every width, for the checks that take seconds a module.
inline std::vector<std::string> sampled_modules() {
  return {"index_64",     "index_row",  "map_32",      "hash_32",   "hash_128",   "hash_row",
          "multimap_128", "counter_64", "counter_row", "slots_any", "builder_64", "builder_row"};
}

/// Options that compile the kernels for one module's exports.
inline keylink::jit::CompileOptions options_for(const std::string& module, int arch) {
  const std::size_t split = module.find('_');
  keylink::jit::CompileOptions options;
  options.arch = arch;
  options.modules = {module};
  options.headers = {{"operation.hpp", kOperationText}};
  options.compiler_options = {"-DCHOSEN=KERNELS_" + module.substr(split + 1) + "(" +
                              module.substr(0, split) + ")"};
  return options;
}

/// The same kernels, written with the typed views.
inline keylink::jit::CompileOptions header_options_for(const std::string& module, int arch) {
  keylink::jit::CompileOptions options = options_for(module, arch);
  options.modules.clear();
  options.compiler_options.insert(options.compiler_options.end(),
                                  {"-DWITH_HEADER", "--device-int128"});
  return options;
}
