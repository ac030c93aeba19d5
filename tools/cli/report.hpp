// Named fields, printed as lines or as one JSON object.
#pragma once

#include <string>
#include <vector>

#include <keylink/table.hpp>

namespace keylink::cli {

class Report {
 public:
  void add_text(const std::string& name, const std::string& text);
  /// For a number, a boolean or a list of them, which read the same in both forms.
  void add_literal(const std::string& name, const std::string& literal);
  void print(bool json) const;

 private:
  struct Field {
    std::string name, text, json;
  };
  std::vector<Field> fields_;
};

/// What `build` and `info` say about the table saved at `path`.
Report describe(const Table& table, const std::string& path);

}  // namespace keylink::cli
