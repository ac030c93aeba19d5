#include <sys/stat.h>

#include <csignal>
#include <set>

#include "command.hpp"

namespace {

constexpr std::size_t kValueBytes = 64 << 20;

class Signals : public Command {
 protected:
  void SetUp() override {
    Command::SetUp();
    std::filesystem::create_directory("out");
    write("out/t", "the old table");
  }

  static std::set<std::string> files_in_out() {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator("out")) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  static void expect_nothing_changed() {
    EXPECT_EQ(files_in_out(), std::set<std::string>{"t"});
    EXPECT_TRUE(read("out/t") == "the old table");
  }

  static void expect_death(pid_t child, int signal) {
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << status << read("stderr");
  }

  /// The arguments of a build whose values take several steps to save.
  static std::vector<std::string> large_build() {
    std::string keys;
    for (int key = 0; key < 1024; ++key) keys += std::to_string(key) + "\n";
    write("keys.txt", keys);
    write("values.bin", "");
    std::filesystem::resize_file("values.bin", kValueBytes);
    return {"build",          "keys.txt",   "--values", "values.bin",
            "--values-dtype", "bytes65536", "-o",       "out/t"};
  }

  /// Suspends the build early in its save. Returns false, with the build over, if it got too far
  /// first, as it may on a busy machine.
  static bool suspend_while_saving(pid_t child) {
    int status = 0;
    while (files_in_out().size() == 1) {
      if (waitpid(child, &status, WNOHANG) != 0) return false;
      usleep(100);
    }
    kill(child, SIGSTOP);
    waitpid(child, &status, WUNTRACED);
    if (!WIFSTOPPED(status)) return false;
    const std::string temporary = *files_in_out().begin();
    if (temporary != "t" && std::filesystem::file_size("out/" + temporary) < kValueBytes)
      return true;
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    return false;
  }
};

TEST_F(Signals, EndASaveAndLeaveNothing) {
  const std::vector<std::string> words = large_build();
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    pid_t child = start(words, "/dev/null");
    for (int attempt = 1; !suspend_while_saving(child); ++attempt) {
      ASSERT_LT(attempt, 20) << read("stderr");
      write("out/t", "the old table");
      child = start(words, "/dev/null");
    }
    kill(child, signal);
    kill(child, SIGCONT);
    expect_death(child, signal);
    expect_nothing_changed();
    ASSERT_FALSE(HasFailure()) << signal;
  }
}

TEST_F(Signals, EndAWaitForInput) {
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    const pid_t child = start({"build", "pipe", "-o", "out/t"}, "/dev/null");
    const std::ofstream pipe("pipe");  // opens once the command has opened its end
    kill(child, signal);
    expect_death(child, signal);
    expect_nothing_changed();
  }
}

TEST_F(Signals, StayIgnoredUnderNohup) {
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  const pid_t child = start({"-c", "trap '' HUP; exec \"$0\" build pipe -o out/t", command_path()},
                            "/dev/null", "/bin/sh");
  {
    std::ofstream pipe("pipe");
    pipe << "7\n" << std::flush;
    kill(child, SIGHUP);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(output({"find", "out/t", "7"}), "7\t0\n");
}

TEST_F(Signals, ALimitOnFileSizeLeavesNothing) {
  std::vector<std::string> words = large_build();
  words.insert(words.begin(), {"-c", "ulimit -f 64; exec \"$0\" \"$@\"", command_path()});
  const Result result = run(words, "", "/bin/sh");
  EXPECT_EQ(result.status, 1);
  expect_in(result.err, "cannot write");
  expect_nothing_changed();
}

}  // namespace
