#include "command.hpp"

#include <cmath>
#include <cstdint>

#include <keylink/jit.hpp>
#include <keylink/keylink.hpp>

#include "quote.hpp"
#include "samples.hpp"

namespace {

TEST_F(Command, BuildsDescribesAndFinds) {
  write("keys.txt", "42\n18446744073709551615\n0\n");
  const std::string built = output({"build", "keys.txt", "-o", "t"});
  EXPECT_EQ(output({"info", "t"}), built);
  for (const char* fact : {"keys              3\n", "key type          uint64\n",
                           "layout            hashed\n", "bytes per key", "reads per lookup"}) {
    expect_in(built, fact);
  }
  EXPECT_EQ(output({"find", "t", "0x2a", "0", "-1", "0xffffffffffffffff", "0x1000000000000002a"}),
            "42\t0\n0\t2\n-1\t-1\n18446744073709551615\t1\n18446744073709551658\t-1\n");
  EXPECT_EQ(output({"find", "--json", "t", "42", "7"}), R"({"assume_present": false, "results": [
  {"key": 42, "position": 0},
  {"key": 7, "position": -1}
]}
)");
  EXPECT_EQ(output({"find", "t", "--queries", "-"}, "0\n-5\n"), "0\t2\n-5\t-1\n");
}

TEST_F(Command, EveryFormatGivesTheSameTable) {
  write("keys.bin", bytes_of<std::int16_t>({258, -3, 9}));
  write("little.npy", npy("<i2", "(3,)", read("keys.bin")));
  write("big.npy", npy(">i2", "(3,)", std::string("\x01\x02\xff\xfd\x00\x09", 6)));
  output({"build", "-", "--dtype=int16", "-o", "text"}, "258\n-3\n9");
  output({"build", "keys.bin", "--dtype", "int16", "-o", "raw"});
  output({"build", "little.npy", "-o", "little"});
  output({"build", "big.npy", "-o", "big"});
  for (const char* table : {"raw", "little", "big"}) EXPECT_EQ(read(table), read("text")) << table;
  EXPECT_EQ(output({"find", "text", "--queries", "big.npy"}), "258\t0\n-3\t1\n9\t2\n");
}

TEST_F(Command, FindsRows) {
  write("rows.npy", npy("<i4", "(2, 3)", bytes_of<std::int32_t>({1, -4, 2, 5, 3, 6}), "True"));
  expect_in(output({"build", "rows.npy", "-o", "t"}), "int32[3]");
  EXPECT_EQ(output({"find", "t", "-4,5,6", "1, 2, 3", "1,2,4", "1,2,4294967299"}),
            "[-4,5,6]\t1\n[1,2,3]\t0\n[1,2,4]\t-1\n[1,2,4294967299]\t-1\n");
  write("big.npy", npy(">i4", "(1, 3)", std::string("\0\0\0\1\0\0\0\2\0\0\0\3", 12)));
  EXPECT_EQ(output({"find", "t", "--queries", "big.npy"}), "[1,2,3]\t0\n");
  expect_failure({"find", "t", "1,2"}, 1, "not a row of 3 integers");
}

TEST_F(Command, BuildsMaps) {
  write("keys.txt", "5\n9\n7");
  write("values.npy", npy("<f8", "(3,)", bytes_of<double>({0.1, INFINITY, 0})));
  expect_in(output({"build", "keys.txt", "--values", "values.npy", "-o", "t"}), "FrozenMap");
  EXPECT_EQ(output({"find", "t", "5", "9", "7", "8"}), "5\t0.1\n9\t\"inf\"\n7\t0\n8\tnull\n");

  write("values", bytes_of<float>({1, 2, 3, 4, 5, -6}));
  output({"build", "keys.txt", "--values", "values", "--values-format", "raw", "--values-dtype",
          "complex64", "--assume-present", "-o", "t"});
  const Result result = run({"find", "t", "7"});
  EXPECT_EQ(result.out, "7\t[5,-6]\n");
  expect_in(result.err, "absent one may seem present");
}

TEST_F(Command, ReadsMutableTables) {
  const std::vector<int> keys{5, -9, 7};
  keylink::HashSet<int> set(100);
  set.insert(keys);
  set.erase(std::vector<int>{7});
  set.save("set");
  expect_in(output({"info", "set", "--json"}),
            R"("kind": "HashSet", "keys": 2, "capacity": 100, "key_type": "int32", "layout")");
  EXPECT_EQ(output({"find", "set", "-9", "7", "4294967301"}),
            "-9\ttrue\n7\tfalse\n4294967301\tfalse\n");
  expect_in(output({"find", "set", "5", "--json"}), R"({"key": 5, "present": true})");

  keylink::HashMap<int, double> map;
  map.insert(keys, std::vector<double>{0.5, 0, -2});
  map.save("map");
  expect_in(output({"info", "map", "--json"}), R"("kind": "HashMap", "keys": 3,)");
  expect_in(output({"info", "map"}), "value type        float64");
  EXPECT_EQ(output({"find", "map", "5", "-9", "8"}), "5\t0.5\n-9\t0\n8\tnull\n");
}

TEST_F(Command, ReadsMultiMaps) {
  keylink::MultiMap(std::vector<int>{5, 9, 5, 5}, std::vector<int>{3, 4, 1, 2}).save("t");
  expect_in(output({"info", "t", "--json"}), R"("kind": "MultiMap", "keys": 2, "pairs": 4,)");
  EXPECT_EQ(output({"find", "t", "--queries", "-"}, "9\n8\n5\n"), "9\t[4]\n8\t[]\n5\t[3,1,2]\n");
  expect_in(output({"find", "t", "8", "--json"}), R"({"key": 8, "values": []})");
}

TEST_F(Command, DescribesCountersButCannotSearchThem) {
  keylink::DistinctCounter<> counter(12);
  counter.add(std::vector<int>{5, 9, 5, 7});
  counter.save("t");
  expect_in(output({"info", "t", "--json"}),
            R"("kind": "DistinctCounter", "estimate": 3, "precision": 12,)");
  expect_failure({"find", "t", "5"}, 1, "t is a DistinctCounter");
}

TEST_F(Command, PassesOnBuildOptions) {
  write("keys.txt", "1\n2\n3\n");
  expect_in(output({"build", "keys.txt", "-o", "t", "--layout", "trie"}), "strides");
  const std::string json = output(
      {"build", "keys.txt", "-o", "a\"b\\c\n\xff", "--json", "--layout=hashed", "--keep-keys"});
  expect_in(json, R"({"file": "a\"b\\c\u000a\ufffd", "kind": "Index", "keys": 3,)");
  expect_in(json, R"("layout": "hashed")");
  expect_in(json, R"("has_keys": true)");
  write("empty.txt", "");
  expect_in(output({"build", "empty.txt", "-o", "t", "--json"}), R"("keys": 0)");
  EXPECT_EQ(output({"find", "t", "0"}), "0\t-1\n");
}

TEST_F(Command, BuildsTheSameTableOnTheGpu) {
  if (keylink::gpu_count() == 0) GTEST_SKIP() << "no GPU";
  write("keys.txt", "5\n9\n7");
  output({"build", "keys.txt", "-o", "cpu"});
  output({"build", "keys.txt", "-o", "gpu", "--device", "cuda"});
  EXPECT_EQ(read("gpu"), read("cpu"));
  EXPECT_EQ(output({"find", "gpu", "--device", "cuda:0", "7", "8"}), "7\t2\n8\t-1\n");
}

TEST_F(Command, NamesBadInput) {
  write("twice.txt", "7\n\n3\n0x7\n");
  expect_failure({"build", "twice.txt", "-o", "t"}, 1,
                 "twice.txt: duplicate key 7 at positions 0 and 2 (lines 1 and 4)");
  write("words.txt", "1\nkey\n");
  expect_failure({"build", "words.txt", "-o", "t"}, 1, "words.txt: line 2: \"key\"");
  write("odd.bin", "12345");
  expect_failure({"build", "odd.bin", "--dtype", "uint32", "-o", "t"}, 1, "odd.bin: its 5 bytes");
  write("floats.npy", npy("<f4", "(1,)", "1234"));
  expect_failure({"build", "floats.npy", "-o", "t"}, 1, "float");
  expect_failure({"build", "floats.npy", "--dtype", "int32", "-o", "t"}, 1, "float32, not int32");
  expect_failure({"build", "absent.txt", "-o", "t"}, 1, "absent.txt: cannot be read");
  expect_failure({"build", ".", "-o", "t"}, 1, ".: cannot be read");
  expect_failure({"info", "words.txt"}, 1, "words.txt");
  EXPECT_FALSE(std::filesystem::exists("t"));
}

TEST_F(Command, NamesAWrongCommandLine) {
  write("k.txt", "1");
  expect_failure({}, 2, "give a command");
  expect_failure({"make"}, 2, "unknown command \"make\"");
  expect_failure({"build", "k.txt"}, 2, "--output is required");
  expect_failure({"build", "k.txt", "-o", "--json"}, 2, "--output needs a value");
  expect_failure({"build", "k.txt", "-o", "./k.txt"}, 2, "would replace the input");
  expect_failure({"build", "k.txt", "-o", "t", "--fast"}, 2, "unknown option \"--fast\"");
  expect_failure({"build", "k.txt", "-o", "t", "--layout", "tree"}, 2, "auto, hashed, trie");
  expect_failure({"build", "k.txt", "-o", "t", "--device", "gpu"}, 2, "cpu, cuda or cuda:N");
  expect_failure({"build", "k.txt", "-o", "t", "--dtype", "uint24"}, 2, "such as uint64");
  expect_failure({"build", "k.bin", "-o", "t"}, 2, "needs --dtype");
  expect_failure({"find", "t"}, 2, "either keys or --queries");
  expect_failure({"emit", "--format", "ptx"}, 2, "--key-bits is required");
  expect_failure({"emit", "--format", "ltoir", "--key-bits", "64"}, 2, "--output is required");
  expect_in(output({"--help"}), "emit");
  expect_in(output({"build", "--help"}), "--assume-present");
}

TEST_F(Command, EmitsDeviceCode) {
  namespace jit = keylink::jit;
  output({"emit", "--format", "bitcode", "--kind", "map", "--key-bits", "32", "-o", "m.bc"});
  EXPECT_EQ(read("m.bc"), jit::emit("map_32", jit::Format::bitcode));
  expect_in(output({"emit", "--format", "ltoir", "--key-bits", "64", "-o", "i.ltoir", "--json"}),
            R"("module": "index_64")");
  expect_in(output({"emit", "--format", "ptx", "--key-bits", "row", "--arch", "80"}),
            ".target sm_80");
  for (const std::string kind : {"hash", "multimap", "counter"}) {
    output({"emit", "--format", "bitcode", "--kind", kind, "--key-bits", "128", "-o", "m.bc"});
    EXPECT_EQ(read("m.bc"), jit::emit(kind + "_128", jit::Format::bitcode));
  }
  expect_in(output({"emit", "--format", "ptx", "--kind", "slots"}), "keylink_slots_read");
  EXPECT_EQ(output({"emit", "--format", "header"}), jit::header());
  expect_failure({"emit", "--format", "ptx", "--key-bits", "48"}, 1, "no module \"index_48\"");
  expect_failure({"emit", "--format", "source", "-o", "no/such"}, 1, "no/such: cannot be written");
}

TEST_F(Command, TunesATableAndEmitsCodeForItsShape) {
  namespace jit = keylink::jit;
  std::string text;
  for (unsigned key = 0; key < 1U << 20; ++key) {
    if (__builtin_popcount(key) == 10) text += std::to_string(key) + "\n";
  }
  write("keys.txt", text);
  output({"build", "keys.txt", "--dtype", "uint32", "--tune", "products", "-o", "basis.keylink"});
  const std::string saved = read("basis.keylink");
  const auto table = keylink::Table::deserialize(saved.data(), saved.size());
  EXPECT_EQ(table.strides().size(), 2U);
  EXPECT_EQ(output({"emit", "--for", "basis.keylink", "--name", "Basis", "--format", "source"}),
            jit::source_for(table, "Basis"));
  expect_in(output({"emit", "--for", "basis.keylink", "--format", "ptx"}), "table_index_find_u32");
  expect_failure({"emit", "--for", "keys.txt", "--format", "ptx"}, 1, "not a KeyLink table");
  expect_failure({"emit", "--name", "Basis", "--format", "source"}, 2, "--for");
}

TEST_F(Command, BuildsInFormat1UnlessAsked) {
  std::string text;
  for (unsigned long long i = 1; i < 5000; ++i) text += std::to_string(i * i * i * i * i) + "\n";
  write("keys.txt", text);
  const auto build = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"build", "keys.txt", "-o", "ids.keylink", "--json"});
    return output(words);
  };
  expect_in(build({}), "\"format_version\": 1");
  expect_in(build({"--tune", "products"}), "\"format_version\": 2");
  expect_in(build({"--tune", "products", "--table-format", "1"}), "\"format_version\": 1");
  expect_in(build({"--table-format", "2"}), "\"encoding\": \"radix_tree\"");
  expect_in(output({"info", "ids.keylink"}), "radix_tree");
  expect_failure({"build", "keys.txt", "-o", "ids.keylink", "--table-format", "3"}, 2,
                 "--table-format");
}

TEST_F(Command, BuildsFromARule) {
  const auto build = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"build", "-o", "basis.keylink", "--json"});
    return words;
  };
  expect_in(output(build({"--sites", "18", "--sum", "1=6", "--sum", "site=3%18"})),
            "\"keys\": 1038");
  expect_in(output({"find", "basis.keylink", "0x1204b"}), "519");
  expect_in(output(build({"--sites", "8", "--site-values", "9", "--sum=1=8", "--dtype", "uint32"})),
            "\"keys\": 6435, \"key_type\": \"uint32\"");
  expect_in(output(build({"--sites", "3", "--sum", "-1,1,1=-1..0"})), "\"keys\": 4");
  expect_failure(build({"--sites", "4", "--sum", "1=two"}), 2, "such as 1=14");
  expect_failure(build({"--sum", "1=2"}), 2, "--sites is required");
  expect_failure(build({"--sites", "4", "keys.txt"}), 2, "takes no file");
  expect_failure(build({"--sites", "4", "--sum", "1,2=2"}), 1, "2 charges for 4 sites");
}

/// The blocks of a Markdown page that are in this language.
std::vector<std::string> snippets(std::string_view page, const std::string& language) {
  const std::string fence = "```" + language + "\n";
  std::vector<std::string> found;
  for (auto at = page.find(fence); at != std::string::npos; at = page.find(fence)) {
    page.remove_prefix(at + fence.size());
    found.emplace_back(page.substr(0, page.find("```")));
  }
  EXPECT_FALSE(found.empty()) << language;
  return found;
}

TEST_F(Command, DoesWhatItsPageShows) {
  write("keys.npy", npy("<u8", "(2,)", bytes_of<std::uint64_t>({7, 42})));
  keylink::Index(std::vector<std::array<int, 3>>{{1, 2, 3}}).save("voxels.keylink");
  const auto shell = [](const std::string& script) {
    const Result result =
        run({"-ec", "PATH=$0:$PATH\n" + script, command_path().parent_path()}, "", "/bin/sh");
    EXPECT_EQ(result.status, 0) << script << result.err;
    return result.out;
  };
  const std::string page = read(home / "docs/command.md");
  for (const std::string& script : snippets(page, "sh")) shell(script);
  // A console has "$ ", one command, and what that prints.
  for (const std::string& console : snippets(page, "console")) {
    const std::size_t end = console.find('\n');
    EXPECT_EQ(shell(console.substr(2, end - 2)), console.substr(end + 1));
  }
}

TEST(Json, KeepsUtf8AndReplacesTheRest) {
  using keylink::cli::json_string;
  EXPECT_EQ(json_string("é€😀"), "\"é€😀\"");
  EXPECT_EQ(json_string("\xe2\x82"), R"("\ufffd\ufffd")");
  EXPECT_EQ(json_string("\xed\xa0\x80"), R"("\ufffd\ufffd\ufffd")");
  EXPECT_EQ(json_string("\xe0\x80\x80"), R"("\ufffd\ufffd\ufffd")");
}

}  // namespace
