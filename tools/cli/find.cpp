#include <algorithm>
#include <iostream>
#include <optional>

#include <keylink/span.hpp>
#include <keylink/table.hpp>

#include "answers.hpp"
#include "commands.hpp"
#include "dtype.hpp"
#include "input_options.hpp"
#include "item.hpp"
#include "number.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

/// A key from the command line. A row that the table's type cannot hold has no item, and misses.
struct Query {
  std::string json;
  Items item;
};

Query parse_query(std::string_view text, keylink_dtype key_type) {
  if (key_type.lanes == 0 && holds_integers(key_type)) {
    if (text.find(',') != std::string_view::npos) {
      fail(excerpt(text), " is a row, but the table's keys are single integers");
    }
    const Integer value = parse_integer(trimmed(text), {});
    const keylink_dtype type = value.negative ? dtype_of<__int128_t>() : dtype_of<__uint128_t>();
    Query query{value.text(), {type, {}, std::vector<char>(type.bytes)}};
    value.store(query.item.copy.data(), type);
    return query;
  }
  if (!holds_integers(key_type)) {
    fail("the table's keys are ", type_name(key_type), "; give such keys with --queries");
  }
  if (std::count(text.begin(), text.end(), ',') + 1 != key_type.lanes) {
    fail(excerpt(text), " is not a row of ", key_type.lanes, " integers with commas between them");
  }
  Query query{"", {key_type, {}, std::vector<char>(item_bytes(key_type))}};
  bool fits = true;
  for (std::size_t lane = 0; lane < key_type.lanes; ++lane) {
    const Integer value = parse_integer(trimmed(take_until(text, ',')), {});
    fits = fits && value.fits(key_type);
    value.store(&query.item.copy[lane * key_type.bytes], key_type);
    query.json.append(lane == 0 ? "[" : ",").append(value.text());
  }
  query.json += ']';
  if (!fits) query.item.copy.clear();
  return query;
}

class Printer {
 public:
  Printer(const Table& table, bool json) : format_(answer_format(table)), json_(json) {
    if (json) {
      std::cout << R"({"assume_present": )" << std::boolalpha << table.assume_present()
                << R"(, "results": [)";
    } else if (table.assume_present()) {
      std::cerr << "keylink: the table assumes that every query is a key, so an absent one may "
                   "seem present\n";
    }
  }

  void print(const std::string& key, const std::string& answer) {
    if (json_) {
      std::cout << (first_ ? "\n" : ",\n") << R"(  {"key": )" << key << ", \"" << format_.field
                << "\": " << answer << '}';
    } else {
      std::cout << key << '\t' << answer << '\n';
    }
    first_ = false;
  }
  const char* miss() const { return format_.miss; }
  void finish() const { std::cout << (json_ ? "\n]}\n" : ""); }

 private:
  AnswerFormat format_;
  bool json_;
  bool first_ = true;
};

/// Rows of integers in a table's own type, which is the only one that the library takes for rows.
struct ConvertedRows {
  Items items;
  std::vector<bool> fits;  ///< a row that the type cannot hold misses, whatever `items` has for it
};

ConvertedRows convert_rows(const Items& rows, keylink_dtype type) {
  ConvertedRows converted{{type, {}, std::vector<char>(rows.count() * item_bytes(type))},
                          std::vector<bool>(rows.count(), true)};
  for (std::size_t i = 0; i < rows.count() * type.lanes; ++i) {
    const Integer value = Integer::load(&rows.bytes()[i * rows.type.bytes], rows.type);
    if (!value.fits(type)) converted.fits[i / type.lanes] = false;
    value.store(&converted.items.copy[i * type.bytes], type);
  }
  return converted;
}

Input read_queries(const Arguments& arguments, keylink_dtype key_type) {
  Source source = source_of(arguments, arguments.required("--queries"), kKeyPrefix);
  if (source.format != FileFormat::text || is_plain(key_type)) return read_input(source);
  // Text has no type of its own, so the table says how many columns to expect, and of what.
  source.options.expected_width = width_of(key_type);
  if (!source.type && !holds_integers(key_type)) source.type = key_type;
  Input input = read_input(source);
  keylink_dtype& type = input.items.type;
  if (input.items.count() != 0 && width_of(type) != width_of(key_type)) {
    fail(source.name(), ": the table's keys are ", type_name(key_type), ", but the queries are ",
         type_name(type), "; --columns chooses the columns to read");
  }
  type.lanes = key_type.lanes;
  return input;
}

void find_in_file(const Table& table, const Arguments& arguments) {
  const keylink_dtype key_type = table.info().key_type;
  const Input input = read_queries(arguments, key_type);
  const Items& queries = input.items;
  std::optional<ConvertedRows> rows;
  if (key_type.lanes != 0 && queries.type.lanes == key_type.lanes && holds_integers(key_type) &&
      holds_integers(queries.type) && !compatible(queries.type, key_type)) {
    rows = convert_rows(queries, key_type);
  }
  const Answers answers(table, rows ? rows->items : queries);
  const std::size_t bytes = item_bytes(queries.type);
  Printer printer(table, arguments.has("--json"));
  for (std::size_t i = 0; i < queries.count(); ++i) {
    printer.print(item_json(queries.bytes().substr(i * bytes, bytes), queries.type),
                  rows && !rows->fits[i] ? printer.miss() : answers[i]);
  }
  printer.finish();
}

void find_operands(const Table& table, const Arguments& arguments) {
  std::vector<std::pair<Query, Answers>> results;
  for (std::size_t i = 1; i < arguments.operands().size(); ++i) {
    const Query query = parse_query(arguments.operands()[i], table.info().key_type);
    results.emplace_back(query, Answers(table, query.item));
  }
  Printer printer(table, arguments.has("--json"));
  for (const auto& [query, answers] : results) {
    printer.print(query.json, query.item.count() != 0 ? answers[0] : printer.miss());
  }
  printer.finish();
}

void run(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  const bool from_file = arguments.has("--queries");
  if (operands.empty() || (operands.size() == 1) != from_file) {
    fail<UsageError>("give a table, and then either keys or --queries");
  }
  if (has_input_options(arguments, kKeyPrefix)) arguments.required("--queries");
  const Table table = Table::load(operands[0], call_options(arguments, "loading " + operands[0]));
  if (table.info().kind == KEYLINK_MULTI_MAP_BUILDER)
    fail(operands[0], " is a MultiMapBuilder, which must be finished before it can be searched");
  if (table.info().kind == KEYLINK_DISTINCT_COUNTER) {
    fail(operands[0], " is a DistinctCounter, which holds no keys; info gives its estimate");
  }
  (from_file ? find_in_file : find_operands)(table, arguments);
}

}  // namespace

Command find_command() {
  const std::vector<Option> queries{{"--queries", "FILE", "read the keys from a file"}};
  const std::vector<Option> device{
      {"--device", "DEVICE", "look up on cpu (the default), cuda or cuda:N"}};
  return {"find", "TABLE KEY...",
          "Print each key's position (-1 if absent), value (null if absent), values or presence.",
          queries + input_options(kKeyPrefix) + device, run};
}

}  // namespace keylink::cli
