#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <optional>

#include <keylink/jit.hpp>

#include "commands.hpp"
#include "report.hpp"

namespace keylink::cli {
namespace {

using jit::Format;

void write_file(const std::string& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) fail(path, ": cannot be written: ", std::strerror(errno));
}

/// The narrowest module's width that holds every key of this type.
std::string query_width(keylink_dtype keys) {
  if (keys.lanes != 0 || is_plain(keys)) return "row";
  return std::to_string(std::max(8 * keys.bytes, 32U));
}

void run(const Arguments& arguments) {
  if (!arguments.operands().empty()) {
    fail<UsageError>("unexpected ", excerpt(arguments.operands()[0]));
  }
  const std::string& format_name = arguments.required("--format");
  const auto format = arguments.choice<Format>("--format",
                                               {{"ltoir", Format::ltoir},
                                                {"ptx", Format::ptx},
                                                {"bitcode", Format::bitcode},
                                                {"header", Format::header},
                                                {"source", Format::source}},
                                               Format::automatic);
  if (format == Format::ltoir || format == Format::bitcode || arguments.has("--json")) {
    arguments.required("--output");
  }
  std::optional<Table> table;
  if (arguments.has("--for")) table = Table::load(arguments.required("--for"));
  if (!table && arguments.has("--name")) fail<UsageError>("--name names the code of --for");
  std::string module;
  if (format != Format::header && format != Format::source) {
    const std::string kind = arguments.text(
        "--kind", table && table->info().kind == KEYLINK_FROZEN_MAP ? "map" : "index");
    const bool implied = table && !arguments.has("--key-bits");
    module = kind + "_" +
             (kind == "slots" ? "any"
              : implied       ? query_width(table->info().key_type)
                              : arguments.required("--key-bits"));
  }
  const jit::EmitOptions options{static_cast<int>(arguments.number("--arch", 9999)),
                                 arguments.text("--nvrtc", "")};
  const std::string code =
      table ? jit::emit_for(*table, arguments.text("--name", "table"), module, format, options)
            : jit::emit(module, format, options);
  if (!arguments.has("--output")) {
    std::cout << code;
    return;
  }
  write_file(arguments.required("--output"), code);
  Report report;
  report.add_text("file", arguments.required("--output"));
  if (!module.empty()) report.add_text("module", module);
  report.add_text("format", format_name);
  report.add_literal("bytes", std::to_string(code.size()));
  report.print(arguments.has("--json"));
}

}  // namespace

Command emit_command() {
  return {
      "emit",
      "--format FORMAT [--key-bits BITS] [-o FILE]",
      "Write the lookups as device code for another compiler.",
      {{"--format", "FORMAT", "ltoir, ptx or bitcode; header (C declarations); source (C++)"},
       {"--key-bits", "32|64|128|row", "the width of the queries; slots need none"},
       {"--kind", "KIND", "index (the default), map, hash, multimap, counter, builder or slots"},
       {"--for", "TABLE",
        "faster code for tables of this one's shape alone; implies the two above"},
       {"--name", "NAME",
        "of that code's view type, and the start of its functions; by default table"},
       {"--arch", "N", "the oldest compute capability to serve; by default 75"},
       {"--nvrtc", "PATH", "the NVRTC library; it must be no newer than your linker"},
       {"--output", "FILE", "also -o; text goes to standard output by default"}},
      run};
}

}  // namespace keylink::cli
