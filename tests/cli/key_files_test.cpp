// Files of keys, values and queries as other programs write them. A file is read rightly if it
// gives the same table, byte for byte, as the same numbers in binary.
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#include <keylink/keylink.hpp>

#include "command.hpp"
#include "samples.hpp"

namespace {

using namespace std::string_literals;
using Words = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

template <class T>
std::string utf16(const T& text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : u"\ufeff"s + text) {
    const auto low = static_cast<char>(unit & 0xff);
    const auto high = static_cast<char>(unit >> 8);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

class KeyFiles : public Command {
 protected:
  /// Saves the table that later files must give.
  void expect_table(const std::string& dtype, const std::string& keys,
                    const std::string& value_dtype = "", const std::string& values = "") {
    write("keys.bin", keys);
    write("values.bin", values);
    Words words{"build", "keys.bin", "--dtype", dtype, "-o", "expected"};
    if (!value_dtype.empty()) {
      words.insert(words.end(), {"--values", "values.bin", "--values-dtype", value_dtype});
    }
    output(words);
    expected_ = read("expected");
  }
  void expect_keys(const std::vector<std::uint64_t>& keys, const std::string& dtype = "uint64") {
    expect_table(dtype, bytes_of(keys));
  }
  template <class T>
  void expect_values(const std::vector<T>& values, const std::string& dtype) {
    write("keys.txt", "5\n9\n7\n");
    expect_table("uint64", bytes_of<std::uint64_t>({5, 9, 7}), dtype, bytes_of(values));
    command_ = {"build", "keys.txt", "--values", "file"};
  }

  /// Checks that the file gives the expected table, and returns the command's notes.
  std::string reads(const std::string& file, const Words& options = {}) {
    const Result result = build(file, options);
    EXPECT_EQ(result.status, 0) << file << '\n' << result.err;
    EXPECT_TRUE(result.status != 0 || read("t") == expected_) << file << '\n' << result.out;
    return result.err;
  }
  void refuses(const std::string& file, const std::string& cause, const Words& options = {}) {
    const Result result = build(file, options);
    EXPECT_EQ(result.status, 1) << file;
    expect_in(result.err, cause);
    EXPECT_FALSE(std::filesystem::exists("t")) << file;
  }

 private:
  Result build(const std::string& file, const Words& options) {
    write("file", file);
    std::filesystem::remove("t");
    Words words = command_;
    words.insert(words.end(), options.begin(), options.end());
    words.insert(words.end(), {"-o", "t"});
    return run(words);
  }

  Words command_{"build", "file"};
  std::string expected_;
};

TEST_F(KeyFiles, CommentsQuotesAndEmptyRowsChangeNothing) {
  expect_keys({255, 7, 1000});
  for (const std::string& file :
       {"# keys\n255\n% more, 12\n  #7\n7\n1000 # the last, \"of 3\n"s,
        "\"255\"\n'7'\n=\"1000\"\n"s, "255;\r\n;\r\n7;\r\n\"\";\"\"\r\n1000;\r\n,,\r\n\x1a"s,
        "255,\n7,\n1000"s, ",255\n,7\n,1000\n"s, "sep=;\n255\n7\n1000\n"s,
        "255\u00a0\n\ufeff7\n1\u202f000\n"s, "255\n7\n1'000\n"s, utf16(u"255\r\n7\r\n1000\r\n"),
        utf16(u"255\n7\n1000", true)}) {
    EXPECT_EQ(reads(file), "") << file;
  }
}

TEST_F(KeyFiles, HeadersAreSkippedAndReported) {
  expect_keys({255, 7, 1000});
  EXPECT_EQ(reads("key\n255\n7\n1000\n"), "keylink: file: skipped line 1 (\"key\") as a header\n");
  for (const std::string top :
       {"\ufeff\"state id\"\r\n", "x1\n", "Ключ\n", "Schl\xfcssel\n", "# made today\n\nid;\n",
        "Basis of 2024\n\nkey\n", "Exported,2024-01-01\nkey\n"}) {
    expect_in(reads(top + "255\n7\n1000\n", {"--quiet"}), "as a header");
  }
  expect_in(reads(utf16(u"clé\r\n255\r\n7\r\n1000\r\n")), "as a header");
  reads("sep=,\n255\n7\n1000\n", {"--header", "1"});
  EXPECT_EQ(reads("2024 run\n1st\n255\n7\n1000\n", {"--header", "2"}), "");
  expect_in(reads("Basis\n\"\"\nkey\n255\n7\n1000\n"), "as a header");
  expect_keys({});
  for (const char* file : {"key\n", ",key\n", ",0\n", "My keys\n"})
    expect_in(reads(file), "as a header");
  expect_keys({}, "uint64[2]");
  expect_in(reads("a,b\n"), "as a header");
}

TEST_F(KeyFiles, ADamagedFirstLineIsNoHeader) {
  for (const std::string first :
       {"12x", "-", "$5", "(5)", "\"1O\"", ".5", "nan", "-Inf", "NA", "missing", "#N/A", "#DIV/0!",
        "\"\"", "True", "id,5", "\uff11\uff12", "\x01\x02"}) {
    const Result result = run({"build", "-", "-o", "t"}, first + "\n1\n2\n");
    EXPECT_EQ(result.status, 1) << first;
    expect_in(result.err, "line 1");
  }
  refuses("a,1\n2,3\n", "if this line is a header, give --header 1");
  refuses("apple\nbanana\n", "line 1: \"apple\"");
  refuses("key\n1\nkey\n2\n", "line 3: \"key\"");
}

TEST_F(KeyFiles, MissingNumbersAreErrors) {
  for (const std::string missing : {"\"\"", "#N/A", "#VALUE!", "NA", "missing"}) {
    refuses("1\n" + missing + "\n2\n", "line 2: a number is missing");
  }
  refuses("1,2\n3,\n", "line 2, column 2: a number is missing");
  refuses("a,b\n1,\n", "line 2, column 2: a number is missing");
  refuses(",2\n3,4\n", "line 1, column 1: a number is missing");
  refuses("1\t2\t3\n4\t\t6\n", "line 2, column 2: a number is missing");
  refuses("1\t2\n3\t#N/A\n", "line 2, column 2: a number is missing");
}

TEST_F(KeyFiles, WholeFloatsAreIntegers) {
  expect_table("int64", bytes_of<std::int64_t>({255, 1000000000, 0, -7, 9007199254740991}));
  for (const char* file :
       {"2.550000000000000000e+02\n1.000000000000000000e+09\n-0.000000000000000000e+00\n"
        "-7.000000000000000000e+00\n9.007199254740991000e+15\n",
        "255.0\n1.0e9\n0.0\n-7.0\n9.007199254740991e15\n",
        "255.\n1E9\n0e99\n\u22127\n90071992547409910e-1\n",
        "255.000\n1000000000.000\n0.000\n-7.000\n9007199254740991.000\n"}) {
    EXPECT_EQ(reads(file), "");
  }
  for (const std::string number :
       {"9007199254740992.0", "-9.007199254740992e15", "1e19", "1e4000000000"}) {
    refuses("1\n" + number, "line 2: \"" + number + "\" is a float of 2^53 or more");
  }
  for (const std::string number :
       {"2.5", "1e-1", "1.0000000000000000000001", "4503599627370496.5"}) {
    refuses(number, "it has a fraction");
  }
  refuses("1\n1.23457E+11\n", "line 2: \"1.23457E+11\" has been rounded");
  expect_keys({123457000000});
  EXPECT_EQ(reads("1.23457e11"), "");
  expect_keys({123000000000});
  expect_in(reads("1.23E+11"), "may have been rounded");
}

TEST_F(KeyFiles, SeveralIntegersALineAreRows) {
  expect_table("int64[3]", bytes_of<std::int64_t>({1, -2, 3, 4, 5, 6000}));
  for (const std::string& file :
       {"1,-2,3\n4,5,6000\n"s, "1, -2, 3\r\n4, 5, 6000"s, "1;-2;3;\n;;;\n4;5;6000;\n"s,
        "1\t-2\t3\n4\t5\t6000\n"s, "  1  -2    3\n  4\t5 6000 \n"s, "1,\t-2,\t3\n4,\t5,\t6000\n"s,
        "1|-2|3\n4|5|6000\n"s, "\"1\",\"-2\",\"3\"\n\"4\",\"5\",\"6000\"\n"s,
        "sep=:\n1:-2:3\n4:5:6000\n"s, ";1;-2;3\n;4;5;6000\n"s,
        "1.0e+00 -2.0e+00 3.0e+00\n4.0e+00 5.0e+00 6.000e+03\n"s,
        "1,0;-2,0;3,0\n4,0;5,0;6.000,0\n"s, utf16(u"1\t-2\t3\r\n4\t5\t6000\r\n")}) {
    EXPECT_EQ(reads(file), "") << file;
  }
  for (const std::string top :
       {"x,y,z\n", "Voxels,,\n,,\nx,y,z\n", "Voxels\n", "x,y,z\nmm,mm,mm\n", "\"x, mm\",y,z,\n"}) {
    expect_in(reads(top + "1,-2,3\n4,5,6000\n"), "as a header");
  }
  expect_in(
      reads("%%MatrixMarket matrix coordinate integer general\n% size:\n9 9 2\n1 -2 3\n4 5 6000\n"),
      "skipped line 3");
  expect_table("int16[2]", bytes_of<std::int16_t>({1, 2, 3, 4}));
  reads("1 2\n3 4\n", {"--dtype", "int16"});
  reads("1 2\n3 4\n", {"--dtype", "int16[2]"});
  refuses("1 2\n3 4\n", "int16[3] needs 3 columns, not 2", {"--dtype", "int16[3]"});
}

TEST_F(KeyFiles, RaggedLinesAreErrors) {
  for (const auto& [file, cause] :
       Cases{{"1,2\n\n3\n", "line 3: \"3\" has 1 field, but line 1 has 2"},
             {"1 2\n3 4 5\n", "line 2: \"3 4 5\" has 3 fields"},
             {"1\n2;3\n", "line 2: \"2;3\" has 2 fields"},
             {"1,2,\n3,4,5\n", "line 2"},
             {"1,2\n3;4\n", "line 2"},
             {"a,b\n1,0,5\n", "the header on line 1 has 2"},
             {"a,b,c\n1,2\n", "the header on line 1 has 3"},
             {"1,2\n3,\"4\n", "line 2: a quote is not closed"}}) {
    refuses(file, cause);
  }
  refuses("1,2,3\n4,5\n", "line 2", {"--columns", "1"});
}

TEST_F(KeyFiles, TheIndexOfADataFrameIsLeftOut) {
  expect_keys({42, 7});
  for (const char* file : {",key\n0,42\n1,7\n", ",0\n0,42\n1,7\n", "\t0\n0\t42\n1\t7\n",
                           " key\n0 42\n1 7\n", "Unnamed: 0;key\n0;42\n1;7\n",
                           "\"\",\"x\"\n\"1\",42\n\"2\",7\n", "\"x\"\n\"1\" 42\n\"2\" 7\n"}) {
    expect_in(reads(file), "left out column 1");
  }
  // After a filter the index has gaps, and looks no different from keys that were made the index.
  refuses(",key\n0,42\n5,7\n", "give --columns 2-");
  reads(",key\n0,42\n5,7\n", {"--columns", "2-"});
  reads(",0\n42,0.5\n7,1.5\n", {"--columns", "1"});
  reads("0\n42\n7\n", {"--header", "1"});
  expect_in(reads(",Unnamed: 0,key\n0,0,42\n1,1,7\n"), "left out column 2");
  expect_keys({42, 1, 7, 2}, "uint64[2]");
  reads("id,mass\n,kg\n42,1\n7,2\n");
}

TEST_F(KeyFiles, DataThatLookLikeSomethingElseAreNoted) {
  expect_keys({0, 1, 5, 6}, "uint64[2]");
  expect_in(reads("0,1\n5,6\n"), "give --header 1");
  expect_keys({0, 42, 1, 7, 2, 9}, "uint64[2]");
  expect_in(reads("0,42\n1,7\n2,9\n"), "give --columns 2-");
  expect_keys({42, 7, 9, 5}, "uint64[4]");
  expect_in(reads("42,7,9,5"), "as one row of 4");

  // What a Series writes without its index cannot be told from keys that begin with 0.
  write("series.csv", "0\n42\n7\n");
  const Result result = run({"build", "series.csv", "-o", "t"});
  expect_in(result.out, "keys              3");
  expect_in(result.err, "give --header 1");
  EXPECT_EQ(run({"build", "-", "-o", "t"}, read("series.csv")).err, "");
}

TEST_F(KeyFiles, ThousandsSeparatorsAreReadOrQuestioned) {
  expect_keys({1000, 5, 1234567});
  for (const char* file :
       {"\"1,000\"\n5\n\"1,234,567\"\n", "1.000\n5\n1.234.567\n", "1 000;\n5;\n1 234 567;\n"}) {
    EXPECT_EQ(reads(file), "");
  }
  refuses("1,000\n5\n1,234,567\n", "--separator none");
  reads("1,000\n5\n1,234,567\n", {"--separator", "none"});

  expect_keys({1000, 2000});
  for (const char* file : {"1.000\n2.000\n", "\"1,000\"\n\"2,000\"\n", "1,000;\n2,000;\n"})
    refuses(file, "--decimal");
  for (const char* file :
       {"1,000\n2,000\n", "1 000\n2 000\n", "id\n1,234\n5,678\n", "255,00\n7,00\n"}) {
    refuses(file, "--separator none");
  }
  reads("1.000\n2.000\n", {"--decimal", "comma"});
  reads("\"1,000\"\n\"2,000\"\n", {"--decimal", "."});
  reads("1 000\n2 000\n", {"--separator", "none"});
  refuses("1.234.567\n2.5\n", "line 2: \"2.5\" is not a number where the decimal mark is \",\"");

  expect_keys({100, 200, 300, 400}, "uint64[2]");
  expect_in(reads("100,200\n300,400\n"), "may each be one number");
  EXPECT_EQ(reads("100,200\n300,400\n", {"--columns", "1,2"}), "");
}

TEST_F(KeyFiles, ValuesMayBeFloats) {
  expect_values<double>({0.1, -1250.5, 3}, "float64");
  for (const char* file :
       {"0.1\n-1250.5\n3\n", "w\n1.000000000000000056e-01\n-1.2505e+03\n3.0\n",
        ".1\n\"-1,250.5\"\n0b11\n", "0,1;\n-1.250,5;\n3;\n", "\"0,1\"\n\"-1250,5\"\n3\n"}) {
    reads(file);
  }
  refuses("0,1\n-1250,5\n3,0\n", "a decimal comma");
  refuses("0,1\n-1250,5\n3\n", "--values-separator none");
  reads("0,1\n-1250,5\n3\n", {"--values-decimal", "comma"});
  reads("0,1\n-1250,5\n3\n", {"--values-separator", "none"});
  refuses("500\n1.250\n2\n", "--values-decimal");
  refuses("0.5\n\"\"\n2\n", "line 2: a number is missing");
  refuses("0.5\n1.5x\n2\n", "line 2: \"1.5x\" is not a real number");
  refuses("0.5\n5 %\n2\n", "line 2");
  refuses("0.5\n9007199254740993\n2\n", "would be rounded in float64");
  refuses("0.5\n1e39\n2\n", "does not fit in float32", {"--values-dtype", "float32"});

  expect_values<double>({1.125, 2.25, 3.5}, "float64");
  expect_in(reads("1.125\n2.250\n3.500\n"), "read as a decimal mark");
  expect_values<double>({NAN, -INFINITY, -0.0}, "float64");
  EXPECT_EQ(reads("NaN\n-inf\n-0.0\n"), "");
  // The first is just above a tie between two floats, which a detour through double would lose.
  expect_values<float>({1.00000012F, 1e-45F, 2}, "float32");
  reads("1.00000005960464477540\n1e-45\n2\n", {"--values-dtype", "float32"});
  expect_values<double>({1, 0.5, 2, 1.5, 3, 2.5}, "float64[2]");
  reads("1 0.5\n2 1.5\n3 2.5\n");
  expect_values<std::int32_t>({1, 20, 3}, "int32");
  reads("1.0\n2e1\n3\n", {"--values-dtype", "int32"});
  expect_values<char>({1, 0, 1}, "bool");
  reads("True\nfalse\nTRUE\n");
}

TEST_F(KeyFiles, OptionsChooseTheColumns) {
  expect_table("uint64[2]", bytes_of<std::uint64_t>({1, 2, 3, 4}), "float64",
               bytes_of<double>({0.5, 7}));
  const std::string edges = "source,target,weight\n1,2,0.5\n3,4,7\n";
  EXPECT_EQ(reads(edges, {"--values-columns", "weight"}),
            "keylink: file: skipped line 1 (\"source,target,weight\") as a header\n");
  reads(edges, {"--columns", "1-2", "--values", "file", "--values-columns", "3"});
  reads(",source,target,weight\n0,1,2,0.5\n1,3,4,7\n", {"--values-columns", "weight"});
  reads("# to w from\n2 0.5 1\n4 7 3\n", {"--columns", "from,to", "--values-columns", "w"});
  reads("Name,A,B,W,Note\n\"Li, \"\"Al\"\"\",1,2,0.5,\nO'Neil,3,4,7,No #4; ok\n",
        {"--columns", "a, b", "--values-columns", "W"});
  reads("1,2,\"0,5\"\n3,4,7\n", {"--values-columns", "3", "--decimal", "comma"});
  reads("al 1 2 0.5\nbo 3 4 7\n", {"--columns", "2,3", "--values-columns", "4"});
  output({"build", "-", "--values-columns", "3", "-o", "t"}, edges);
  EXPECT_EQ(read("t"), read("expected"));

  refuses(edges, "line 2, column 3: \"0.5\" is not an integer: it has a fraction; --columns");
  refuses(edges, "there is no column 4: it has 3", {"--columns", "4"});
  refuses(edges, "no column is named \"id\"; the header has \"source\"", {"--columns", "id"});
  refuses("a,a\n1,2\n", "2 columns are named \"a\"", {"--columns", "a"});
  refuses("1\n2\n", "no column is left for the keys", {"--values-columns", "1"});
  expect_failure({"build", "file", "--columns", "0", "-o", "t"}, 2, "counted from 1");
  expect_failure({"build", "file", "--values-header", "1", "-o", "t"}, 2, "--values is required");

  const std::string rows = bytes_of<std::int16_t>({1, 2, 9, 3, 4, 8});
  expect_table("int16[2]", bytes_of<std::int16_t>({1, 2, 3, 4}), "int16",
               bytes_of<std::int16_t>({9, 8}));
  reads(npy("<i2", "(2, 3)", rows), {"--format", "npy", "--values-columns", "3"});
  reads(rows, {"--format", "raw", "--dtype", "int16[3]", "--values-columns", "3"});
}

TEST_F(KeyFiles, ADuplicateIsTracedToItsLines) {
  refuses("a,b\n1,2\n# again\n,\n3,4\n1,2\n",
          "duplicate key (1, 2) at positions 0 and 2 (lines 2 and 6)");
  refuses(utf16(u"id\r\n7\r\n7.0\r\n"), "(lines 2 and 3)");
}

TEST_F(KeyFiles, OtherFormatsAreNamedWithTheRemedy) {
  const std::string zip = "PK\x03\x04" + std::string(26, '\0');
  for (const auto& [file, cause] : Cases{{zip + "arr_0.npy", ".npz archive; unzip it"},
                                         {zip + "[Content_Types].xml", "save the sheet as CSV"},
                                         {zip + "keys.txt", "zip archive"},
                                         {"\x1f\x8b\x08", "gzip; decompress it with gunzip"},
                                         {"BZh91AY&SY", "bzip2"},
                                         {"\xfd"
                                          "7zXZ",
                                          "xz"},
                                         {"\x28\xb5\x2f\xfd", "zstd"},
                                         {"PAR1\x15\x04", "Parquet"},
                                         {"\x89HDF\r\n", "HDF5"}}) {
    refuses(file, cause);
    refuses(file, cause, {"--format", "npy"});
  }
  refuses(
      "\xff\xfe\0\0"
      "7\0\0\0"s,
      "save text as UTF-8");
  refuses(npy("<u4", "(1,)", "1234"), "give --format npy");
  refuses(bytes_of<std::uint64_t>({'a', 'b'}), "--format raw");
  expect_table("uint16", "\x1f\x8b");
  reads("\x1f\x8b", {"--format", "raw", "--dtype", "uint16"});
}

TEST_F(KeyFiles, QueriesAreReadLikeKeys) {
  const Words find{"find", "t", "--queries", "-"};
  keylink::Index(std::vector<int>{255, 1000}).save("t");
  EXPECT_EQ(output(find, "key\n# both\n\"255\"\n1e3\n"), "255\t0\n1000\t1\n");
  EXPECT_EQ(output({"find", "t", "2.55e2"}), "255\t0\n");
  EXPECT_EQ(output({"find", "t", "--queries", "-", "--columns", "id"}, "x;id\na;255\n"),
            "255\t0\n");
  write("rows.csv", "1,2\n");
  expect_failure({"find", "t", "--queries", "rows.csv"}, 1, "--columns chooses");
  write("keys.gz", "\x1f\x8b\x08");
  expect_failure({"find", "t", "--queries", "keys.gz"}, 1, "gzip");

  // Rows are compared by value: 257 is not the 1 that an int8 would wrap it to.
  keylink::Index(std::vector<std::array<std::int8_t, 2>>{{1, 2}, {-3, 4}}).save("t");
  EXPECT_EQ(output(find, "-3 4\n257 2\n1 2\n"), "[-3,4]\t1\n[257,2]\t-1\n[1,2]\t0\n");
  EXPECT_EQ(output(find, "a,b\n"), "");
  write("big.npy", npy(">i2", "(2, 2)", "\xff\xfd\0\4\1\1\0\2"s));
  EXPECT_EQ(output({"find", "t", "--queries", "big.npy"}), "[-3,4]\t1\n[257,2]\t-1\n");

  keylink::Index(std::vector<std::array<float, 2>>{{0.1F, 2}}).save("t");
  EXPECT_EQ(output(find, "0.1,2\n"), "[0.1,2]\t0\n");
  keylink::Index(std::vector<std::array<int, 1>>{{5}}).save("t");
  EXPECT_EQ(output(find, "5\n"), "[5]\t0\n");
}

}  // namespace
