#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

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
  std::string module;
  if (format != Format::header && format != Format::source) {
    const std::string kind = arguments.text("--kind", "index");
    module = kind + "_" + (kind == "slots" ? "any" : arguments.required("--key-bits"));
  }
  const std::string code = jit::emit(
      module, format,
      {static_cast<int>(arguments.number("--arch", 9999)), arguments.text("--nvrtc", "")});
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
  return {"emit",
          "--format FORMAT [--key-bits BITS] [-o FILE]",
          "Write the lookups as device code for another compiler.",
          {{"--format", "FORMAT", "ltoir, ptx or bitcode; header (C declarations); source (C++)"},
           {"--key-bits", "32|64|128|row", "the width of the queries; slots need none"},
           {"--kind", "KIND", "index (the default), map, hash, multimap, counter or slots"},
           {"--arch", "N", "the oldest compute capability to serve; by default 75"},
           {"--nvrtc", "PATH", "the NVRTC library; it must be no newer than your linker"},
           {"--output", "FILE", "also -o; text goes to standard output by default"}},
          run};
}

}  // namespace keylink::cli
