#pragma once

#include <string>
#include <vector>

#include <keylink/options.hpp>

#include "arguments.hpp"

namespace keylink::cli {

struct Command {
  std::string name;
  std::string usage;  // what follows the name
  std::string summary;
  std::vector<Option> options;  // besides those that all commands have
  void (*run)(const Arguments&);
};

Command build_command();
Command info_command();
Command find_command();
Command emit_command();

/// Options for a long call: the device, and progress reports that name the activity.
inline Options call_options(const Arguments& arguments, const std::string& activity) {
  Options options;
  options.device = arguments.device();
  options.progress = [report = arguments.progress(activity)](auto done, auto total) {
    report(done, total);
    return true;
  };
  return options;
}

}  // namespace keylink::cli
