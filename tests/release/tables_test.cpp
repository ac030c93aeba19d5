// A C++ program built on the release makes its tables with today's library and command, and reads
// them with the release's kernels.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include <keylink/keylink.hpp>

#include "files.hpp"
#include "key_sets.hpp"
#include "routes.hpp"

#ifdef KEYLINK_VERSION_MAJOR
#error "These are today's headers: the release did not have KEYLINK_VERSION_MAJOR."
#endif

namespace release {
namespace {

using Numbers = std::vector<long long>;

struct Route {
  const char* name;
  void (*answer)(const Request&);
  bool on_gpu;
};

void PrintTo(const Route& route, std::ostream* out) { *out << route.name; }

constexpr Route kRoutes[] = {
    {"headers_cpu", headers_on_cpu, false}, {"headers_gpu", headers_on_gpu, true},
    {"source_cpu", source_on_cpu, false},
#ifdef HAVE_BITCODE
    {"bitcode_cpu", bitcode_on_cpu, false},
#endif
#ifdef HAVE_PTX
    {"ptx_gpu", ptx_on_gpu, true},
#endif
#ifdef HAVE_LTOIR
    {"ltoir_gpu", ltoir_on_gpu, true},
#endif
};

/// 0, 1, 2 and so on, times `step`, and then -1 for each miss.
Numbers counting(std::size_t hits, std::size_t misses = 0, long long step = 1) {
  Numbers numbers(hits + misses, -1);
  for (std::size_t i = 0; i < hits; ++i) numbers[i] = step * static_cast<long long>(i);
  return numbers;
}

template <class T>
std::vector<T> slice(const std::vector<T>& items, std::size_t first, std::size_t last) {
  return {items.begin() + first, items.begin() + last};
}

template <class Set>
using KeyOf = typename decltype(std::decay_t<Set>::keys)::value_type;

class Release : public testing::TestWithParam<Route> {
 protected:
  void SetUp() override {
    if (GetParam().on_gpu && keylink::gpu_count() == 0) GTEST_SKIP() << "no GPU";
    options.device = GetParam().on_gpu ? keylink::Device::cuda() : keylink::Device::cpu();
  }

  /// The answers of the route's kernel.
  template <class Key>
  Numbers run(Operation operation, const keylink::Table& table, KeyType type,
              const std::vector<Key>& keys) const {
    keylink::Array<Key> in(keys.size(), options.device);
    keylink::Array<long long> out(keys.size(), options.device);
    keylink::copy(keys, in);
    GetParam().answer({table.raw_view(), operation, type, in.data(), out.data(), int(keys.size())});
    Numbers answers(keys.size());
    keylink::copy(out, answers);
    return answers;
  }

  template <class Key>
  void expect_index(const keylink::Index<Key>& index, const KeySet<Key>& set) const {
    ASSERT_EQ(index.info().format_version, 1U);  // or the kernel would trap, and end every test
    const Numbers positions = counting(set.keys.size(), set.absent.size());
    EXPECT_EQ(run(Operation::find, index, set.type, set.queries()), positions);
    Numbers bulk(positions.size());
    index.find(set.queries(), bulk);
    EXPECT_EQ(bulk, positions);
    if (index.info().has_keys == 0) return;
    EXPECT_EQ(run(Operation::is_key_at, index, set.type, set.keys), Numbers(set.keys.size(), 1));
  }

  /// The values are three times the keys' positions.
  template <class Key>
  void expect_map(const keylink::FrozenMap<Key, long long>& map, const KeySet<Key>& set) const {
    ASSERT_EQ(map.info().format_version, 1U);
    const Numbers values = counting(set.keys.size(), set.absent.size(), 3);
    EXPECT_EQ(run(Operation::get, map, set.type, set.queries()), values);
    EXPECT_EQ(map.get(set.queries(), -1), values);
  }

  keylink::Options options;
};

TEST_P(Release, ReadsAnIndex) {
  for_each_key_set([&](const auto& set) {
    for (const bool keep_keys : {false, true}) {
      options.keep_keys = keep_keys;
      const keylink::Index index(set.keys, options);
      EXPECT_TRUE(!keep_keys || index.info().has_keys != 0);
      expect_index(index, set);
    }
  });
}

TEST_P(Release, ReadsAnIndexThatAssumesItsQueriesArePresent) {
  options.assume_present = true;
  for_each_key_set([&](const auto& set) {
    const keylink::Index index(set.keys, options);
    EXPECT_EQ(run(Operation::find, index, set.type, set.keys), counting(set.keys.size()));
  });
}

TEST_P(Release, ReadsEachForcedLayoutAndChunkedBuild) {
  for (const auto& set : {spin_basis(18, 1), spin_basis(20, 4)}) {
    using keylink::Layout;
    for (const Layout layout : {Layout::automatic, Layout::trie, Layout::sorted}) {
      SCOPED_TRACE(to_string(layout));
      options.layout = layout;
      keylink::IndexBuilder<std::uint64_t> builder(options);
      builder.add(slice(set.keys, 0, 1000));
      builder.add(slice(set.keys, 1000, set.keys.size()));
      expect_index(builder.finish(), set);
      expect_index(keylink::Index(set.keys, options), set);
    }
    options.layout = Layout::hashed;
    expect_index(keylink::Index(set.keys, options), set);
  }
}

TEST_P(Release, ReadsAFactorization) {
  for_each_key_set([&](const auto& set) {
    auto twice = set.keys;
    twice.insert(twice.end(), set.keys.begin(), set.keys.end());
    Numbers codes(twice.size());
    expect_index(keylink::factorize(twice, codes, options), set);
    EXPECT_EQ(slice(codes, set.keys.size(), codes.size()), counting(set.keys.size()));
  });
}

TEST_P(Release, ReadsAFrozenMap) {
  for_each_key_set([&](const auto& set) {
    expect_map(keylink::FrozenMap(set.keys, counting(set.keys.size(), 0, 3), options), set);
  });
}

TEST_P(Release, ReadsAnExtendedMultiMap) {
  for_each_key_set([&](const auto& set) {
    const std::size_t count = set.keys.size();
    keylink::MultiMap map(set.keys, counting(count), options);
    map.extend(set.keys, counting(count, 0, 2), options);
    Numbers sums = counting(count, 0, 3);
    sums.resize(count + set.absent.size(), 0);
    EXPECT_EQ(run(Operation::sum_values, map, set.type, set.queries()), sums);
  });
}

TEST_P(Release, CountsAsTheLibraryDoes) {
  for_each_key_set([&](const auto& set) {
    keylink::DistinctCounter<KeyOf<decltype(set)>> by_kernel(14, options), in_bulk(14, options);
    run(Operation::counter_add, by_kernel, set.type, set.keys);
    in_bulk.add(set.keys);
    EXPECT_EQ(by_kernel.serialize(), in_bulk.serialize());
    EXPECT_NEAR(by_kernel.estimate() / double(set.keys.size()), 1, 0.04);  // 5 standard errors
  });
}

// The seed, the probe sequence and the probe limit are compiled into the kernel, so it finds a key
// only where the release would have put it.
TEST_P(Release, SharesAHashMapThatHasGrownAndBeenMerged) {
  for_each_key_set([&](const auto& set) {
    using Map = keylink::HashMap<KeyOf<decltype(set)>, long long>;
    const std::size_t count = set.keys.size();
    const Numbers positions = counting(count);
    Map map(0, options), other(0, options);
    for (std::size_t first = 0; first < count; first += 5000) {
      const std::size_t last = std::min(first + 5000, count);
      map.insert(slice(set.keys, first, last), slice(positions, first, last));
    }
    other.insert(set.keys, counting(count, 0, 2));
    map.merge(other, keylink::Op::add);
    Numbers values = counting(count, set.absent.size(), 3);
    EXPECT_EQ(run(Operation::hash_get, map, set.type, set.queries()), values);
    expect_map(map.freeze(), set);

    decltype(set.keys) one_for_each_slot(map.view().slot_count());
    Numbers held = run(Operation::read_slot, map, set.type, one_for_each_slot);
    held.erase(std::remove(held.begin(), held.end(), -1), held.end());
    std::sort(held.begin(), held.end());
    EXPECT_EQ(held, slice(values, 0, count));

    // Now the kernel writes, and the library reads and moves what it wrote.
    map.reserve(std::int64_t(values.size()));
    for (long long& value : values) value = std::max(value, 0LL) + 1;
    EXPECT_EQ(run(Operation::hash_add, map, set.type, set.queries()), values);
    EXPECT_EQ(run(Operation::hash_erase, map, set.type, slice(set.keys, 0, 100)), Numbers(100, 1));
    std::fill_n(values.begin(), 100, -1);
    EXPECT_EQ(map.get(set.queries(), -1), values);
    map.rehash();
    EXPECT_EQ(map.size(), std::int64_t(values.size()) - 100);
    EXPECT_EQ(run(Operation::hash_get, map, set.type, set.queries()), values);
  });
}

// Keys in another table's slot order crowd the first slots of a smaller table. The release's
// library refused them, and today's must place them within the reach of the release's probe.
TEST_P(Release, ReadsAHashMapThatGrewFromKeysInSlotOrder) {
  for_each_key_set([&](const auto& set) {
    using Map = keylink::HashMap<KeyOf<decltype(set)>, long long>;
    Map source(0, options), merged(0, options), inserted(0, options);
    auto keys = set.keys;
    Numbers values = counting(keys.size());
    source.insert(keys, values);
    merged.merge(source);
    source.items(keys, values);
    inserted.insert(keys, values);
    for (const Map& map : {merged, inserted}) {
      EXPECT_EQ(run(Operation::hash_get, map, set.type, set.queries()),
                counting(keys.size(), set.absent.size()));
    }
  });
}

/// Runs `keylink build` on files in a folder of its own.
class Command {
 public:
  Command() { fs::create_directory(folder_); }
  ~Command() { fs::remove_all(folder_); }

  /// Writes the items' bytes to a file, and gives its path.
  template <class T>
  std::string write(const char* name, const std::vector<T>& items) const {
    std::ofstream(folder_ / name, std::ios::binary)
        .write(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
    return folder_ / name;
  }

  keylink::Table build(std::vector<std::string> words, const keylink::Options& options) const {
    const std::string table = folder_ / "table.keylink";
    words.insert(words.begin(), {beside_program(COMMAND_PATH), "build", "-o", table});
    std::vector<char*> argv(words.size() + 1);
    std::transform(words.begin(), words.end(), argv.begin(),
                   [](auto& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0) {
      waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0) throw std::runtime_error(words[0] + " failed");
    return keylink::Table::load(table, options);
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("keylink-release-" + std::to_string(getpid()));
};

TEST_P(Release, ReadsTheTablesOfTodaysCommand) {
  const Command command;
  for_each_key_set([&](const auto& set) {
    using Key = KeyOf<decltype(set)>;
    std::vector<std::string> words{command.write("keys.bin", set.keys), "--dtype", set.dtype};
    expect_index(keylink::Index<Key>(command.build(words, options)), set);
    const std::string values = command.write("values.bin", counting(set.keys.size(), 0, 3));
    words.insert(words.end(), {"--values", values, "--values-dtype", "int64"});
    expect_map(keylink::FrozenMap<Key, long long>(command.build(words, options)), set);
  });
}

INSTANTIATE_TEST_SUITE_P(Through, Release, testing::ValuesIn(kRoutes),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace release
