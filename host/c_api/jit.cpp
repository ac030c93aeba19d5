// The C API over lto/.
#include <keylink/jit.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "../../lto/embedded.hpp"
#include "../../lto/error.hpp"
#include "../../lto/modules.hpp"
#include "../../lto/toolchain.hpp"
#include "c_api/shape.hpp"
#include "runtime/status.hpp"

struct keylink_code {
  keylink::lto::Program program;
};

namespace keylink::host {
namespace {

std::string text_or(const char* text, const char* fallback = "") {
  return text != nullptr ? text : fallback;
}

std::string required_text(const char* text, const char* name) { return &required(text, name); }

std::vector<std::string> texts(const char* const* items, std::size_t count, const char* name) {
  if (count != 0) required(items, name);
  std::vector<std::string> copies;
  for (std::size_t i = 0; i < count; ++i) {
    if (items[i] == nullptr) fail(KEYLINK_INVALID_ARGUMENT, name, "[", i, "] is NULL");
    copies.emplace_back(items[i]);
  }
  return copies;
}

lto::Form form_of(std::int32_t format, const char* name, const char* choices) {
  if (format == KEYLINK_FORMAT_LTOIR) return lto::Form::ltoir;
  if (format == KEYLINK_FORMAT_PTX) return lto::Form::ptx;
  fail(KEYLINK_INVALID_ARGUMENT, name, " is ", format, "; it must be ", choices);
}

lto::Program emit(const char* module, std::int32_t format, const keylink_emit_options& options) {
  std::optional<Specialization> special;
  if (options.table != nullptr)
    special.emplace(*options.table, required_text(options.name, "options.name"));
  if (format == KEYLINK_FORMAT_HEADER) {
    return {lto::self_contained("keylink/exports.h") + (special ? special->declarations() : ""), "",
            ""};
  }
  if (format == KEYLINK_FORMAT_SOURCE) {
    return {lto::self_contained("keylink/device/views.hpp") + (special ? special->view_type() : ""),
            "", ""};
  }
  const std::string name = required_text(module, "module");
  if (format == KEYLINK_FORMAT_BITCODE && lto::has_bitcode(name) && !special)
    return {lto::module_bitcode(name), "", ""};
  lto::check_module(name);
  if (special) special->check_module(name);
  if (format == KEYLINK_FORMAT_BITCODE) return {lto::module_bitcode("shaped_" + name), "", ""};
  const lto::Form form = form_of(format, "format", "LTO-IR, PTX, bitcode, header or source");
  const int arch = options.arch != 0 ? options.arch : lto::kDefaultArch;
  lto::check_arch(arch);
  const std::string preamble = special ? special->module_preamble() : "";
  auto [bytes, log] =
      lto::compile_module(lto::Nvrtc(text_or(options.nvrtc_path)), name, form, arch, preamble);
  return {std::move(bytes), std::move(log), ""};
}

lto::Source source_of(const char* text, const keylink_compile_options& options) {
  lto::Source source{
      text_or(options.name, "kernel.cu"),
      required_text(text, "source"),
      texts(options.compiler_options, options.compiler_option_count, "options.compiler_options"),
      {}};
  for (std::size_t i = 0; i < options.header_count; ++i) {
    const keylink_header& header = (&required(options.headers, "options.headers"))[i];
    const std::string name = required_text(header.name, "a header's name");
    if (!source.headers.emplace(name, required_text(header.text, "a header's text")).second) {
      fail(KEYLINK_INVALID_ARGUMENT, "two headers are named ", name);
    }
  }
  return source;
}

lto::Kernel kernel_of(const char* source, const keylink_compile_options& options) {
  lto::Kernel kernel;
  kernel.source = source_of(source, options);
  const auto modules = texts(options.modules, options.module_count, "options.modules");
  kernel.modules.insert(modules.begin(), modules.end());
  kernel.arch = options.arch;
  if (options.link_format != KEYLINK_FORMAT_AUTO) {
    kernel.form = form_of(options.link_format, "options.link_format", "LTO-IR or PTX");
  }
  kernel.to_ptx = options.output == KEYLINK_FORMAT_PTX;
  if (!kernel.to_ptx && options.output != KEYLINK_FORMAT_AUTO &&
      options.output != KEYLINK_FORMAT_CUBIN) {
    fail(KEYLINK_INVALID_ARGUMENT, "options.output is ", options.output,
         "; it must be a cubin or PTX");
  }
  kernel.linker_options =
      texts(options.linker_options, options.linker_option_count, "options.linker_options");
  kernel.nvrtc_path = text_or(options.nvrtc_path);
  kernel.linker_path = text_or(options.nvjitlink_path);
  return kernel;
}

/// Runs the body of a C function that makes code, and gives lto/'s exceptions their status.
template <class Make>
keylink_status produce(keylink_code** code, const Make& make) {
  return guard([&] {
    keylink_code*& result = required(code, "code");
    try {
      result = new keylink_code{make()};
    } catch (const lto::Error& error) {
      fail(KEYLINK_JIT_ERROR, error.what());
    } catch (const std::invalid_argument& error) {
      fail(KEYLINK_INVALID_ARGUMENT, error.what());
    }
  });
}

}  // namespace
}  // namespace keylink::host

namespace host = keylink::host;

const char* keylink_module_name(int32_t index) {
  const auto& names = keylink::lto::module_names();
  return static_cast<std::size_t>(index) < names.size() ? names[index].c_str() : nullptr;
}

keylink_status keylink_constant_bits(const keylink_table* table, int32_t level,
                                     keylink_view* mask) {
  return host::guard([&] {
    host::required(mask, "mask") = host::constant_bits(host::required(table, "the table"), level);
  });
}

keylink_status keylink_emit(const char* module, int32_t format, const keylink_emit_options* options,
                            keylink_code** code) {
  return host::produce(
      code, [&] { return host::emit(module, format, host::read_sized(options, "options")); });
}

keylink_status keylink_compile(const char* source, const keylink_compile_options* options,
                               keylink_code** code) {
  return host::produce(code, [&] {
    return keylink::lto::compile_and_link(
        host::kernel_of(source, host::read_sized(options, "options")));
  });
}

const char* keylink_code_data(const keylink_code* code) {
  return code != nullptr ? code->program.bytes.c_str() : "";
}

size_t keylink_code_size(const keylink_code* code) {
  return code != nullptr ? code->program.bytes.size() : 0;
}

const char* keylink_code_compile_log(const keylink_code* code) {
  return code != nullptr ? code->program.compile_log.c_str() : "";
}

const char* keylink_code_link_log(const keylink_code* code) {
  return code != nullptr ? code->program.link_log.c_str() : "";
}

void keylink_code_destroy(keylink_code* code) { delete code; }
