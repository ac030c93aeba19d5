#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

namespace fs = std::filesystem;

/// `cause` is text or an `OsError`.
template <class Cause>
[[noreturn]] void fail_to(const char* verb, const fs::path& path, const Cause& cause) {
  fail(KEYLINK_IO_ERROR, "cannot ", verb, " ", path.string(), ": ", cause);
}

void check_is_file(const char* verb, const fs::path& path, const fs::file_status& status) {
  if (fs::is_directory(status)) fail_to(verb, path, OsError{EISDIR, "it is a directory"});
  if (fs::exists(status) && !fs::is_regular_file(status))
    fail_to(verb, path, "it is not a regular file");
}

}  // namespace

InputFile::InputFile(const char* path) : path_(path) {
  std::error_code error;
  check_is_file("read", path_, fs::status(path_, error));
  file_.reset(std::fopen(path, "rbe"));
  // The size comes from the open file, since a save may replace the path at any time.
  if (!file_ || fseeko(file_.get(), 0, SEEK_END) != 0) fail_to("read", path_, OsError{errno});
  size_ = ftello(file_.get());
  std::rewind(file_.get());
}

void InputFile::read(void* to, u64 bytes) {
  if (std::fread(to, 1, bytes, file_.get()) == bytes) return;
  if (std::feof(file_.get()) != 0) fail_to("read", path_, "it has shrunk");
  fail_to("read", path_, OsError{errno});
}

ReplacementFile::ReplacementFile(const char* path) {
  std::error_code error;
  path_ = fs::weakly_canonical(path, error);  // a link keeps pointing at the new file
  if (error) fail_to("write", path, OsError{error.value()});
  const fs::file_status old = fs::status(path_, error);
  check_is_file("write", path_, old);
  temporary_ =
      path_.parent_path() / (".keylink-" + std::to_string(std::random_device{}()) + ".tmp");
  file_.reset(std::fopen(temporary_.c_str(), "wbxe"));
  if (!file_) fail_to("write", path_, OsError{errno});
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), error);
}

ReplacementFile::~ReplacementFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void ReplacementFile::write(const void* data, u64 bytes) {
  if (std::fwrite(data, 1, bytes, file_.get()) != bytes) fail_to("write", path_, OsError{errno});
}

void ReplacementFile::commit() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
      std::fclose(file_.release()) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail_to("write", path_, OsError{errno});
  }
  temporary_.clear();
  // Either file is whole whatever happens now; this only hastens the new one's name to the disk.
  if (const int folder = open((path_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
      folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

}  // namespace keylink::host
