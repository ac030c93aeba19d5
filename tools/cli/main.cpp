// The keylink command. It exits with 0 on success, 1 on a failure and 2 on a wrong command line.
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <new>

#include "commands.hpp"
#include "signals.hpp"

namespace keylink::cli {
namespace {

void print_overview(const std::vector<Command>& commands) {
  std::cout << "usage: keylink COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands) {
    std::cout << "  " << std::left << std::setw(7) << command.name << command.summary << '\n';
  }
  std::cout << "\nkeylink COMMAND --help lists a command's options. "
               "keylink --version prints the version.\n";
}

void print_help(const Command& command) {
  std::cout << "usage: keylink " << command.name << ' ' << command.usage << " [OPTIONS]\n\n"
            << command.summary << "\n\n";
  for (const Option& option : command.options) {
    std::cout << "  " << std::left << std::setw(31) << option.name + " " + option.value
              << option.help << '\n';
  }
}

void dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands{build_command(), info_command(), find_command(),
                                      emit_command()};
  if (words.empty()) fail<UsageError>("give a command: build, info, find or emit");
  if (words[0] == "--help" || words[0] == "-h") return print_overview(commands);
  if (words[0] == "--version") {
    std::cout << "keylink " << keylink_version() << '\n';
    return;
  }
  const auto found = std::find_if(commands.begin(), commands.end(),
                                  [&](const Command& command) { return command.name == words[0]; });
  if (found == commands.end()) fail<UsageError>("unknown command ", excerpt(words[0]));

  Command command = *found;
  command.options.insert(command.options.end(), {{"--json", "", "print the result as JSON"},
                                                 {"--quiet", "", "show no progress"},
                                                 {"--help", "", "show this text"}});
  const Arguments arguments({words.begin() + 1, words.end()}, command.options);
  if (arguments.has("--help")) return print_help(command);
  command.run(arguments);
}

}  // namespace
}  // namespace keylink::cli

int main(int argc, char** argv) {
  keylink::cli::stop_on_signals();
  try {
    keylink::cli::dispatch({argv + 1, argv + argc});
    if (!std::cout.flush()) keylink::cli::fail("cannot write to standard output");
    return 0;
  } catch (const keylink::cli::UsageError& error) {
    std::cerr << "keylink: " << error.what() << " (see --help)\n";
    return 2;
  } catch (const std::bad_alloc&) {
    std::cerr << "keylink: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "keylink: " << error.what() << '\n';
  }
  return 1;
}
