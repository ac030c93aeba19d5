#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

#include <keylink/counter.h>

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

void describe_counter(Report& report, const Table& table) {
  double estimate = 0;
  check(keylink_counter_estimate(table.handle(), &estimate, nullptr));
  std::ostringstream whole;
  whole << std::fixed << std::setprecision(0) << estimate;
  report.add_literal("estimate", std::isfinite(estimate) ? whole.str() : "null");
  report.add_literal("precision", std::to_string(table.info().precision));
  const keylink_dtype type = table.info().key_type;
  report.add_text("key_type",
                  type.lanes == 0 && holds_integers(type) ? "any integer" : type_name(type));
  report.add_literal("bytes", std::to_string(table.nbytes()));
}

void describe_builder(Report& report, const Table& table) {
  report.add_literal("pairs", std::to_string(table.size()));
  report.add_literal("capacity", std::to_string(table.info().capacity));
  report.add_text("key_type", type_name(table.info().key_type));
  report.add_text("value_type", type_name(table.info().value_type));
  report.add_literal("bytes", std::to_string(table.nbytes()));
}

void describe_keyed(Report& report, const Table& table) {
  const keylink_info& info = table.info();
  const bool is_mutable = info.kind == KEYLINK_HASH_SET || info.kind == KEYLINK_HASH_MAP;
  const std::int64_t keys = is_mutable ? table.size() : info.count;
  report.add_literal("keys", std::to_string(keys));
  if (info.kind == KEYLINK_MULTI_MAP) report.add_literal("pairs", std::to_string(table.size()));
  if (is_mutable) report.add_literal("capacity", std::to_string(info.capacity));
  report.add_text("key_type", type_name(info.key_type));
  if (info.value_type.bytes != 0) report.add_text("value_type", type_name(info.value_type));
  report.add_text("layout", to_string(table.layout()));
  if (info.encoding != info.layout) report.add_text("encoding", to_string(table.encoding()));
  if (table.layout() == Layout::trie) report.add_literal("strides", list(table.strides()));
  report.add_literal("bytes", std::to_string(info.bytes));
  if (keys != 0) {
    report.add_literal("bytes_per_key",
                       decimal(static_cast<double>(info.bytes) / static_cast<double>(keys)));
  }
  if (!is_mutable) {
    report.add_literal("reads_per_lookup", decimal(info.reads_per_lookup));
    report.add_literal("has_keys", boolean(info.has_keys));
    report.add_literal("assume_present", boolean(info.assume_present));
  }
  if (info.user_hashed != 0) report.add_literal("user_hashed", "true");
}

}  // namespace

void Report::add_text(const std::string& name, const std::string& text) {
  fields_.push_back({name, text, json_string(text)});
}

void Report::add_literal(const std::string& name, const std::string& literal) {
  fields_.push_back({name, literal, literal});
}

void Report::print(bool json) const {
  const char* separator = "{";
  for (Field field : fields_) {
    if (json) {
      std::cout << separator << json_string(field.name) << ": " << field.json;
      separator = ", ";
    } else {
      std::replace(field.name.begin(), field.name.end(), '_', ' ');
      std::cout << std::left << std::setw(18) << field.name << field.text << '\n';
    }
  }
  if (json) std::cout << "}\n";
}

Report describe(const Table& table, const std::string& path) {
  const keylink_info& info = table.info();
  Report report;
  report.add_text("file", path);
  report.add_text("kind", kind_name(info.kind));
  (info.kind == KEYLINK_DISTINCT_COUNTER    ? describe_counter
   : info.kind == KEYLINK_MULTI_MAP_BUILDER ? describe_builder
                                            : describe_keyed)(report, table);
  report.add_literal("format_version", std::to_string(info.format_version));
  return report;
}

}  // namespace keylink::cli
