#include <filesystem>
#include <limits>
#include <optional>

#include "commands.hpp"
#include "input_options.hpp"
#include "report.hpp"
#include "rule_options.hpp"
#include "signals.hpp"

namespace keylink::cli {
namespace {

keylink_options build_options(const Arguments& arguments) {
  keylink_options options{};
  options.size = sizeof options;
  options.device = arguments.device();
  options.layout = arguments.choice<std::int32_t>("--layout",
                                                  {{"auto", KEYLINK_LAYOUT_AUTO},
                                                   {"hashed", KEYLINK_LAYOUT_HASHED},
                                                   {"trie", KEYLINK_LAYOUT_TRIE},
                                                   {"sorted", KEYLINK_LAYOUT_SORTED}},
                                                  KEYLINK_LAYOUT_AUTO);
  options.tune = arguments.choice<std::int32_t>(
      "--tune", {{"random", KEYLINK_TUNE_RANDOM}, {"products", KEYLINK_TUNE_PRODUCTS}},
      KEYLINK_TUNE_RANDOM);
  // The table is for other programs, whose kernels may be older than this command. Those that know
  // of --tune are not.
  options.format = arguments.choice<std::int32_t>("--table-format", {{"1", 1}, {"2", 2}},
                                                  arguments.has("--tune") ? KEYLINK_FORMAT : 1);
  options.keep_keys = arguments.has("--keep-keys") ? 1 : 0;
  options.assume_present = arguments.has("--assume-present") ? 1 : 0;
  options.scratch_bytes =
      arguments.number("--scratch-bytes", std::numeric_limits<std::int64_t>::max());
  return options;
}

/// Says which lines of a text file hold the keys that the library's last error is about.
std::string lines_at_fault(const Input& keys) {
  keylink_error error{};
  error.size = sizeof error;
  check(keylink_get_last_error(&error));
  if (keys.source.format != FileFormat::text || error.positions[0] < 0) return "";
  const auto line = [&](int i) {
    return line_of(keys.file.bytes(), error.positions[i], keys.source.options);
  };
  if (error.positions[1] < 0) return join(" (line ", line(0), ")");
  return join(" (lines ", line(0), " and ", line(1), ")");
}

void report_to(Progress& progress, keylink_options& options) {
  options.progress_context = &progress;
  options.progress = [](void* context, std::int64_t done, std::int64_t total) {
    (*static_cast<Progress*>(context))(done, total);
    return 0;
  };
}

Table build(const Input& keys, const std::optional<Input>& values, keylink_options options,
            Progress progress) {
  const keylink_array key_array = keys.items.array();
  const keylink_array value_array = values ? values->items.array() : keylink_array{};
  report_to(progress, options);
  keylink_table* table = nullptr;
  const keylink_status status =
      keylink_build(&key_array, values ? &value_array : nullptr, &options, &table);
  if (status == KEYLINK_OK) return Table(table);
  const std::string message = keylink_last_error();
  fail(keys.source.name(), ": ", message, lines_at_fault(keys));
}

void save(const Table& table, const std::string& path, const Options& options) {
  // Saving is the only step that makes a file, which the library removes if it is cancelled.
  const DeferredStop deferred;
  table.save(path, options);
}

Table build_from_rule(const Arguments& arguments) {
  if (!arguments.operands().empty() || arguments.has("--values") ||
      has_input_options(arguments, kValuePrefix)) {
    fail<UsageError>("--sites gives the keys by a rule, so it takes no file and no values");
  }
  keylink_options options = build_options(arguments);
  const Rule rule = rule_of(arguments);
  const keylink_dtype widest =
      rule.info().bits > 64 ? dtype_of<__uint128_t>() : dtype_of<std::uint64_t>();
  Progress progress = arguments.progress("building");
  report_to(progress, options);
  keylink_table* table = nullptr;
  check(keylink_rule_build(rule.handle(), type_option(arguments, "--dtype").value_or(widest),
                           &options, &table));
  return Table(table);
}

Table build_from_files(const Arguments& arguments) {
  const std::string& key_path = arguments.only_operand("file of keys");
  const std::string& output = arguments.required("--output");
  const keylink_options options = build_options(arguments);
  for (const std::string& path : {key_path, arguments.text("--values", "")}) {
    std::error_code missing;
    if (std::filesystem::equivalent(path, output, missing)) {
      fail<UsageError>("the output would replace the input ", path);
    }
  }
  const bool has_values = arguments.has("--values") || arguments.has("--values-columns");
  if (!has_values && has_input_options(arguments, kValuePrefix)) arguments.required("--values");

  Source key_source = source_of(arguments, key_path, kKeyPrefix);
  const std::string value_path = arguments.text("--values", key_path);
  const bool one_file = value_path == key_path && arguments.has("--values-columns");
  std::optional<Source> value_source;
  if (has_values) {
    value_source = source_of(arguments, value_path, kValuePrefix, one_file ? &key_source : nullptr);
  }
  if (one_file) key_source.options.excluded_columns = value_source->options.columns;

  const Input keys = read_input(key_source);
  std::optional<Input> values;
  if (has_values) values = read_input(*value_source, value_path == key_path ? &keys.file : nullptr);
  return build(keys, values, options, arguments.progress("building"));
}

void run(const Arguments& arguments) {
  const bool by_rule = has_rule_options(arguments);
  if (!by_rule) arguments.only_operand("file of keys");
  const std::string& output = arguments.required("--output");
  const Table table = by_rule ? build_from_rule(arguments) : build_from_files(arguments);
  save(table, output, call_options(arguments, "saving " + output));
  describe(table, output).print(arguments.has("--json"));
}

}  // namespace

Command build_command() {
  const std::vector<Option> output{{"--output", "TABLE", "where to save it; also -o"}};
  const std::vector<Option> values{
      {"--values", "FILE", "build a map, with one value for each key"}};
  const std::vector<Option> table{
      {"--layout", "NAME", "auto (the default), hashed, trie or sorted"},
      {"--tune", "NAME", "build ordered keys for random lookups (the default) or for products"},
      {"--table-format", "1|2",
       "1, the default without --tune, suits any kernel; 2 is faster on clustered keys"},
      {"--keep-keys", "", "store the keys of a hashed table, for key_at"},
      {"--assume-present", "", "a smaller table, in which an absent key may seem present"},
      {"--device", "DEVICE", "build on cpu (the default), cuda or cuda:N"},
      {"--scratch-bytes", "N", "the most working memory to take"}};
  return {"build", "KEYS -o TABLE",
          "Build a table from a file of unique keys, or from a rule, and save it.",
          output + input_options(kKeyPrefix) + values + input_options(kValuePrefix) +
              rule_options() + table,
          run};
}

}  // namespace keylink::cli
