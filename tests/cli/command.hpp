// Runs the keylink command in a folder of its own.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <system_error>
#include <vector>

class Command : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out, err;
  };

  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }
  void TearDown() override {
    std::filesystem::current_path(home);
    std::filesystem::remove_all(folder_);
  }

  static void write(const std::string& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
  }
  static std::string read(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  static std::filesystem::path command_path() {
    return std::filesystem::canonical("/proc/self/exe").parent_path() / COMMAND_PATH;
  }

  /// Starts a program whose output goes to the files "stdout" and "stderr". Its signals get their
  /// default actions, whichever this process ignores.
  static pid_t start(std::vector<std::string> words, const char* input_path,
                     std::string program = command_path()) {
    std::vector<char*> argv{program.data()};
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, input_path, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, "stdout", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, "stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    const int error = posix_spawn(&child, argv[0], &actions, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), program);
    return child;
  }

  static Result run(const std::vector<std::string>& words, const std::string& input = "",
                    const std::string& program = command_path()) {
    write("stdin", input);
    int status = -1;
    waitpid(start(words, "stdin", program), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
  }

  /// The output of a command that must succeed.
  static std::string output(const std::vector<std::string>& words, const std::string& input = "") {
    const Result result = run(words, input);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  static void expect_in(const std::string& text, const std::string& part) {
    EXPECT_NE(text.find(part), std::string::npos) << text << " lacks " << part;
  }
  static void expect_failure(const std::vector<std::string>& words, int status,
                             const std::string& cause) {
    const Result result = run(words);
    EXPECT_EQ(result.status, status) << result.err;
    EXPECT_EQ(result.out, "");
    expect_in(result.err, cause);
  }

  const std::filesystem::path home = std::filesystem::current_path();

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "keylink-XXXXXX";
};
