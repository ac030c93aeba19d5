#include <filesystem>
#include <limits>
#include <optional>

#include "commands.hpp"
#include "report.hpp"
#include "scan.hpp"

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
  options.keep_keys = arguments.has("--keep-keys") ? 1 : 0;
  options.assume_present = arguments.has("--assume-present") ? 1 : 0;
  options.scratch_bytes =
      arguments.number("--scratch-bytes", std::numeric_limits<std::int64_t>::max());
  return options;
}

/// The lines of the two positions that a duplicate's message ends with.
std::string duplicate_lines(std::string_view message, const Input& keys) {
  constexpr std::string_view kLead = "positions ";
  message.remove_prefix(std::min(message.rfind(kLead), message.size()));
  const auto first = take(message, kLead) ? take_number<std::size_t>(message) : std::nullopt;
  const auto second = take(message, " and ") ? take_number<std::size_t>(message) : std::nullopt;
  if (!first || !second) return "";
  return " (lines " + std::to_string(line_of(keys.file.bytes(), *first)) + " and " +
         std::to_string(line_of(keys.file.bytes(), *second)) + ")";
}

Table build(const Input& keys, const std::optional<Input>& values, keylink_options options,
            Progress progress) {
  const keylink_array key_array = keys.items.array();
  const keylink_array value_array = values ? values->items.array() : keylink_array{};
  options.progress_context = &progress;
  options.progress = [](void* context, std::int64_t done, std::int64_t total) {
    (*static_cast<Progress*>(context))(done, total);
    return 0;
  };
  keylink_table* table = nullptr;
  const keylink_status status =
      keylink_build(&key_array, values ? &value_array : nullptr, &options, &table);
  if (status == KEYLINK_OK) return Table(table);
  const std::string message = keylink_last_error();
  const bool has_lines = status == KEYLINK_DUPLICATE_KEY && keys.format == FileFormat::text;
  fail(keys.name, ": ", message, has_lines ? duplicate_lines(message, keys) : "");
}

void run(const Arguments& arguments) {
  const std::string& key_path = arguments.only_operand("file of keys");
  const std::string& output = arguments.required("--output");
  const keylink_options options = build_options(arguments);
  for (const std::string& path : {key_path, arguments.text("--values", "")}) {
    std::error_code missing;
    if (std::filesystem::equivalent(path, output, missing)) {
      fail<UsageError>("the output would replace the input ", path);
    }
  }
  if (arguments.has("--values-format") || arguments.has("--values-dtype")) {
    arguments.required("--values");
  }

  const Input keys = arguments.input(key_path, "--");
  std::optional<Input> values;
  if (arguments.has("--values")) {
    values = arguments.input(arguments.required("--values"), "--values-");
  }
  const Table table = build(keys, values, options, arguments.progress("building"));
  table.save(output, call_options(arguments, "saving " + output));
  describe(table, output).print(arguments.has("--json"));
}

}  // namespace

Command build_command() {
  return {"build",
          "KEYS -o TABLE",
          "Build a table from a file of unique keys, and save it.",
          {{"--output", "TABLE", "where to save it; also -o"},
           {"--format", "npy|raw|text", "by default from the name: .npy, .bin or .raw, else text"},
           {"--dtype", "TYPE", "of raw or text keys, such as uint32, int128 or int32[3]"},
           {"--values", "FILE", "build a map, with one value for each key"},
           {"--values-format", "npy|raw|text", "as --format"},
           {"--values-dtype", "TYPE", "as --dtype"},
           {"--layout", "NAME", "auto (the default), hashed, trie or sorted"},
           {"--keep-keys", "", "store the keys of a hashed table, for key_at"},
           {"--assume-present", "", "a smaller table, in which an absent key may seem present"},
           {"--device", "DEVICE", "build on cpu (the default), cuda or cuda:N"},
           {"--scratch-bytes", "N", "the most working memory to take"}},
          run};
}

}  // namespace keylink::cli
