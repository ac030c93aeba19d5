#include "commands.hpp"
#include "report.hpp"

namespace keylink::cli {
namespace {

void run(const Arguments& arguments) {
  const std::string& path = arguments.only_operand("table");
  const Table table = Table::load(path, call_options(arguments, "loading " + path));
  describe(table, path).print(arguments.has("--json"));
}

}  // namespace

Command info_command() {
  return {"info", "TABLE", "Check a saved table and describe it.", {}, run};
}

}  // namespace keylink::cli
