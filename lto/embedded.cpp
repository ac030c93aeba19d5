#include "embedded.hpp"

#include <set>
#include <sstream>

namespace keylink::lto {
namespace {

// NOLINTNEXTLINE(misc-no-recursion)
void append(const std::string& name, std::set<std::string>& seen, std::string& text) {
  if (!seen.insert(name).second) return;
  const std::string directive = "#include ";
  const std::string folder = name.substr(0, name.rfind('/') + 1);
  std::istringstream lines{std::string(embedded_files().at(name))};
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind(directive, 0) != 0) {
      text.append(line).push_back('\n');
      continue;
    }
    const std::size_t begin = directive.size() + 1;
    const std::string path = line.substr(begin, line.find_first_of("\">", begin) - begin);
    append(line[begin - 1] == '"' ? folder + path : path, seen, text);
  }
}

}  // namespace

std::string self_contained(const std::string& name) {
  std::set<std::string> seen;
  std::string text;
  append(name, seen, text);
  return text;
}

}  // namespace keylink::lto
