#include <algorithm>
#include <iostream>
#include <optional>

#include <keylink/span.hpp>
#include <keylink/table.hpp>

#include "answers.hpp"
#include "commands.hpp"
#include "dtype.hpp"
#include "integer.hpp"
#include "item.hpp"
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
    const Integer value = Integer::parse(trimmed(text));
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
    const Integer value = Integer::parse(trimmed(take_until(text, ',')));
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
  Printer(const Table& table, bool json) : wording_(wording_for(table)), json_(json) {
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
      std::cout << (first_ ? "\n" : ",\n") << R"(  {"key": )" << key << ", \"" << wording_.field
                << "\": " << answer << '}';
    } else {
      std::cout << key << '\t' << answer << '\n';
    }
    first_ = false;
  }
  const char* miss() const { return wording_.miss; }
  void finish() const { std::cout << (json_ ? "\n]}\n" : ""); }

 private:
  Wording wording_;
  bool json_;
  bool first_ = true;
};

void find_in_file(const Table& table, const Arguments& arguments) {
  const Input input = arguments.input(arguments.required("--queries"), "--");
  const Items& queries = input.items;
  const Answers answers(table, queries);
  const std::size_t bytes = item_bytes(queries.type);
  Printer printer(table, arguments.has("--json"));
  for (std::size_t i = 0; i < queries.count(); ++i) {
    printer.print(item_json(queries.bytes().substr(i * bytes, bytes), queries.type), answers[i]);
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
  if (arguments.has("--format") || arguments.has("--dtype")) arguments.required("--queries");
  const Table table = Table::load(operands[0], call_options(arguments, "loading " + operands[0]));
  if (table.info().kind == KEYLINK_DISTINCT_COUNTER) {
    fail(operands[0], " is a DistinctCounter, which holds no keys; info gives its estimate");
  }
  (from_file ? find_in_file : find_operands)(table, arguments);
}

}  // namespace

Command find_command() {
  return {"find",
          "TABLE KEY...",
          "Print each key's position (-1 if absent), value (null if absent), values or presence.",
          {{"--queries", "FILE", "read the keys from a file"},
           {"--format", "npy|raw|text", "by default from the name: .npy, .bin or .raw, else text"},
           {"--dtype", "TYPE", "of raw or text queries"},
           {"--device", "DEVICE", "look up on cpu (the default), cuda or cuda:N"}},
          run};
}

}  // namespace keylink::cli
