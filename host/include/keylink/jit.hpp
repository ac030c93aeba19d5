// Run-time compilation in C++. <keylink/jit.h> describes the modules and every option.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <keylink/jit.h>
#include <keylink/error.hpp>
#include <keylink/table.hpp>

namespace keylink::jit {

enum class Format {
  automatic = KEYLINK_FORMAT_AUTO,
  ltoir = KEYLINK_FORMAT_LTOIR,
  ptx = KEYLINK_FORMAT_PTX,
  bitcode = KEYLINK_FORMAT_BITCODE,
  header = KEYLINK_FORMAT_HEADER,
  source = KEYLINK_FORMAT_SOURCE,
  cubin = KEYLINK_FORMAT_CUBIN,
};

struct Code {
  std::string bytes;  ///< `bytes.data()` is what cudaLibraryLoadData takes
  std::string compile_log;
  std::string link_log;
};

struct EmitOptions {
  int arch = 0;  ///< the oldest compute capability to serve; 0 means 75
  std::string nvrtc_path;
};

struct CompileOptions {
  int arch = 0;                      ///< the compute capability, such as 90; required
  std::vector<std::string> modules;  ///< such as "index_64"
  Format output = Format::cubin;
  Format link_format = Format::automatic;
  std::string name;  ///< of the source, in logs
  std::vector<std::string> compiler_options;
  std::vector<std::string> linker_options;
  std::map<std::string, std::string> headers;  ///< the text for each name in an `#include`
  std::string nvrtc_path;
  std::string nvjitlink_path;
};

namespace detail {

inline const char* or_null(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

inline std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

inline Code take(keylink_code* code) {
  const std::unique_ptr<keylink_code, void (*)(keylink_code*)> owner(code, &keylink_code_destroy);
  return {{keylink_code_data(code), keylink_code_size(code)},
          keylink_code_compile_log(code),
          keylink_code_link_log(code)};
}

inline std::string emit(const std::string& module, Format format, const EmitOptions& options,
                        const keylink_table* table, const char* name) {
  const keylink_emit_options raw{sizeof raw, or_null(options.nvrtc_path), options.arch, 0, table,
                                 name};
  keylink_code* code = nullptr;
  check(keylink_emit(module.c_str(), static_cast<std::int32_t>(format), &raw, &code));
  return take(code).bytes;
}

}  // namespace detail

/// The names of all modules.
inline std::vector<std::string> modules() {
  std::vector<std::string> names;
  for (std::int32_t i = 0; keylink_module_name(i) != nullptr; ++i) {
    names.emplace_back(keylink_module_name(i));
  }
  return names;
}

/// A module as LTO-IR, PTX or bitcode. The header and the source ignore `module`.
inline std::string emit(const std::string& module, Format format, const EmitOptions& options = {}) {
  return detail::emit(module, format, options, nullptr, nullptr);
}

/// The same for tables of this one's shape alone, with `name` in place of "keylink" in the
/// functions' names.
inline std::string emit_for(const Table& table, const std::string& name, const std::string& module,
                            Format format, const EmitOptions& options = {}) {
  return detail::emit(module, format, options, table.handle(), name.c_str());
}

/// The text of <keylink/exports.h>, with no `#include`.
inline std::string header() { return emit("", Format::header); }

/// The text of <keylink/device/views.hpp>, with no `#include`.
inline std::string source() { return emit("", Format::source); }

/// That text, and a view type `name` for tables of this one's shape. Several may be joined.
inline std::string source_for(const Table& table, const std::string& name) {
  return emit_for(table, name, "", Format::source);
}

/// Compiles CUDA C++ with NVRTC and links it with the options' modules.
inline Code compile(const std::string& source, const CompileOptions& options) {
  const auto modules = detail::c_strings(options.modules);
  const auto compiler_options = detail::c_strings(options.compiler_options);
  const auto linker_options = detail::c_strings(options.linker_options);
  std::vector<keylink_header> headers;
  headers.reserve(options.headers.size());
  for (const auto& [name, text] : options.headers) headers.push_back({name.c_str(), text.c_str()});

  keylink_compile_options raw{};
  raw.size = sizeof raw;
  raw.nvrtc_path = detail::or_null(options.nvrtc_path);
  raw.nvjitlink_path = detail::or_null(options.nvjitlink_path);
  raw.arch = options.arch;
  raw.output = static_cast<std::int32_t>(options.output);
  raw.link_format = static_cast<std::int32_t>(options.link_format);
  raw.name = detail::or_null(options.name);
  raw.modules = modules.data();
  raw.module_count = modules.size();
  raw.compiler_options = compiler_options.data();
  raw.compiler_option_count = compiler_options.size();
  raw.linker_options = linker_options.data();
  raw.linker_option_count = linker_options.size();
  raw.headers = headers.data();
  raw.header_count = headers.size();
  keylink_code* code = nullptr;
  check(keylink_compile(source.c_str(), &raw, &code));
  return detail::take(code);
}

}  // namespace keylink::jit
