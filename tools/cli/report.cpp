#include "report.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "dtype.hpp"
#include "quote.hpp"

namespace keylink::cli {
namespace {

std::string decimal(double value) {
  std::ostringstream text;
  text << std::setprecision(4) << value;
  return text.str();
}

std::string boolean(std::uint8_t flag) { return flag != 0 ? "true" : "false"; }

std::string list(const std::vector<std::uint8_t>& numbers) {
  std::string text;
  for (const int number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return "[" + text + "]";
}

}  // namespace

void Report::add_text(const std::string& name, const std::string& text) {
  facts_.push_back({name, text, json_string(text)});
}

void Report::add_literal(const std::string& name, const std::string& literal) {
  facts_.push_back({name, literal, literal});
}

void Report::print(bool json) const {
  const char* separator = "{";
  for (Fact fact : facts_) {
    if (json) {
      std::cout << separator << json_string(fact.name) << ": " << fact.json;
      separator = ", ";
    } else {
      std::replace(fact.name.begin(), fact.name.end(), '_', ' ');
      std::cout << std::left << std::setw(18) << fact.name << fact.text << '\n';
    }
  }
  if (json) std::cout << "}\n";
}

Report describe(const Table& table, const std::string& path) {
  const keylink_info& info = table.info();
  const bool is_map = info.kind == KEYLINK_FROZEN_MAP;
  Report report;
  report.add_text("file", path);
  report.add_text("kind", is_map ? "FrozenMap" : "Index");
  report.add_literal("keys", std::to_string(info.count));
  report.add_text("key_type", dtype_name(info.key_type));
  if (is_map) report.add_text("value_type", dtype_name(info.value_type));
  report.add_text("layout", to_string(table.layout()));
  if (table.layout() == Layout::trie) report.add_literal("strides", list(table.strides()));
  report.add_literal("bytes", std::to_string(info.bytes));
  if (!table.empty()) {
    report.add_literal("bytes_per_key",
                       decimal(static_cast<double>(info.bytes) / static_cast<double>(info.count)));
  }
  report.add_literal("reads_per_lookup", decimal(info.reads_per_lookup));
  report.add_literal("has_keys", boolean(info.has_keys));
  report.add_literal("assume_present", boolean(info.assume_present));
  if (info.user_hashed != 0) report.add_literal("user_hashed", "true");
  report.add_literal("format_version", std::to_string(info.format_version));
  return report;
}

}  // namespace keylink::cli
