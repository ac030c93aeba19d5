#pragma once

#include <string>
#include <vector>

#include <keylink/options.hpp>

#include "arguments.hpp"
#include "signals.hpp"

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

inline std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Options for a long call: the device, and progress reports that name the activity. The call is
/// cancelled when a `DeferredStop` holds a signal back.
inline Options call_options(const Arguments& arguments, const std::string& activity) {
  Options options;
  options.device = arguments.device();
  options.progress = [report = arguments.progress(activity)](auto done, auto total) {
    report(done, total);
    return !DeferredStop::requested();
  };
  return options;
}

}  // namespace keylink::cli
