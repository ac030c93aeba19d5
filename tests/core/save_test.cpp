#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "sample_tables.hpp"

namespace keylink::test {
namespace {

namespace fs = std::filesystem;

class Save : public OnDevice {
 protected:
  Save() { fs::create_directories(folder); }
  ~Save() override { fs::remove_all(folder); }

  const fs::path folder = fs::path(testing::TempDir()) / ("keylink " + std::to_string(getpid()));
  const std::string path = folder / "tablé.keylink";
};
INSTANTIATE_TEST_SUITE_P(On, Save, testing::Bool(), device_name);

TEST_P(Save, EveryKindSurvivesAFileABufferAMoveAndALoan) {
  for (const SampleTable& sample : sample_tables(device())) {
    SCOPED_TRACE(sample.name);
    sample.table.save(path);
    EXPECT_EQ(Table::load(path).device(), Device::cpu());
    EXPECT_TRUE(sample.answers(Table::load(path, options())));
    const auto saved = sample.table.serialize();
    EXPECT_EQ(saved.size(), fs::file_size(path));
    EXPECT_TRUE(sample.answers(Table::deserialize(saved.data(), saved.size(), options())));
    EXPECT_TRUE(sample.answers(sample.table.to(Device::cpu()).to(device())));
    const auto block = put(saved);
    EXPECT_TRUE(sample.answers(Table::borrow(block.data(), sample.table.nbytes(), options())));
  }
}

// For a new sample, run this once with KEYLINK_WRITE_SAMPLES set, and commit the file.
TEST_P(Save, FilesOfEveryFormatStillOpen) {
  for (const SampleTable& sample : sample_tables(device())) {
    const std::string file = "tests/data/format" +
                             std::to_string(sample.table.info().format_version) + "/" +
                             sample.name + ".keylink";
    if (std::getenv("KEYLINK_WRITE_SAMPLES") != nullptr && !fs::exists(file))
      sample.table.save(file);
    EXPECT_TRUE(sample.answers(Table::load(file, options()))) << file;
  }
}

TEST_P(Save, SaysWhatIsWrongWithAFile) {
  const auto saved = Index(shuffled(100)).serialize();
  const auto load_fails = [&](const std::vector<std::byte>& bytes, const char* phrase) {
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::streamsize(bytes.size()));
    return fails(KEYLINK_BAD_TABLE, {path, phrase}, [&] { Table::load(path, options()); });
  };
  for (const std::ptrdiff_t length : {std::size_t{3}, std::size_t{200}, saved.size() - 1}) {
    EXPECT_TRUE(load_fails({saved.begin(), saved.begin() + length}, "truncated"));
  }
  for (std::size_t at = 0; at < saved.size(); at += at < 256 ? 1 : 37) {
    auto flipped = saved;
    flipped[at] ^= std::byte{1} << at % 8;
    EXPECT_TRUE(load_fails(flipped, "damaged")) << at;
  }
  auto newer = saved;
  newer[128] = std::byte{3};
  EXPECT_TRUE(load_fails(newer, "newer format 3"));
  EXPECT_TRUE(load_fails({}, "empty"));
  EXPECT_TRUE(load_fails(std::vector<std::byte>(300, std::byte{'7'}), "not a KeyLink table"));
  EXPECT_TRUE(
      fails(KEYLINK_IO_ERROR, {"absent", "No such file"}, [&] { Table::load(folder / "absent"); }));
  EXPECT_TRUE(fails(KEYLINK_IO_ERROR, {"directory"}, [&] { Table::load(folder); }));
}

TEST_P(Save, SaysWhatIsWrongWithEveryKind) {
  for (const SampleTable& sample : sample_tables(Device::cpu())) {
    SCOPED_TRACE(sample.name);
    auto saved = sample.table.serialize();
    const auto load_fails = [&](std::size_t length, const char* phrase) {
      return fails(KEYLINK_BAD_TABLE, {phrase},
                   [&] { Table::deserialize(saved.data(), length, options()); });
    };
    EXPECT_TRUE(load_fails(saved.size() - 8, "truncated"));
    saved[300] ^= std::byte{4};
    EXPECT_TRUE(load_fails(saved.size(), "damaged"));
    saved[128] = std::byte{99};
    EXPECT_TRUE(load_fails(saved.size(), "newer format 99"));
  }
}

TEST_P(Save, ALoadChecksTheTypes) {
  Index(shuffled(10), options()).save(path);
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"keys are uint64, not int64"},
                    [&] { Index<std::int64_t>::load(path); }));
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"kind is Index"},
                    [&] { FrozenMap<std::uint64_t, int>::load(path); }));
  HashMap<int, float>().save(path);
  EXPECT_TRUE(fails(KEYLINK_TYPE_ERROR, {"values are float32, not int32"},
                    [&] { HashMap<int, int>::load(path); }));
}

TEST_P(Save, AFailedSaveLeavesTheOldFileAndNothingElse) {
  Index(Keys{4, 2, 3}).save(path);
  const Index large(shuffled(10'000), options());
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{4096, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const auto result = fails(KEYLINK_IO_ERROR, {"cannot write"}, [&] { large.save(path); });
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(result);
  EXPECT_EQ(Table::load(path).size(), 3);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_P(Save, KeepsALinkAndThePermissions) {
  Index(Keys{1}).save(path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "link");
  Index(Keys{1, 2}, options()).save(folder / "link");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(Table::load(path).size(), 2);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_P(Save, WritesTheTargetOfALinkThatLeadsNowhereYet) {
  fs::create_directory(folder / "links");
  fs::create_symlink("../second", folder / "links/first");
  fs::create_symlink("target", folder / "second");
  const Index index(Keys{1, 2}, options());
  index.save(folder / "links/first");
  EXPECT_TRUE(fs::is_symlink(folder / "links/first") && fs::is_symlink(folder / "second"));
  EXPECT_EQ(Table::load(folder / "target").serialize(), index.serialize());

  fs::create_symlink("loop", folder / "loop");
  EXPECT_TRUE(fails(KEYLINK_IO_ERROR, {"symbolic links"}, [&] { index.save(folder / "loop"); }));
}

TEST_P(Save, KeepsTheOwnerAndTheExtendedAttributes) {
  const Index index(Keys{1, 2}, options());
  index.save(path);
  const bool given_away = chown(path.c_str(), 1234, 5678) == 0;
  const bool labelled = setxattr(path.c_str(), "user.origin", "ring", 4, 0) == 0;
  if (!given_away && !labelled) GTEST_SKIP() << "neither can be set here";
  index.save(path);
  struct stat now {};
  ASSERT_EQ(stat(path.c_str(), &now), 0);
  EXPECT_EQ(now.st_uid == 1234 && now.st_gid == 5678, given_away);
  EXPECT_EQ(getxattr(path.c_str(), "user.origin", nullptr, 0) == 4, labelled);
}

}  // namespace
}  // namespace keylink::test
