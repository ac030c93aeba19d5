#include "io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <random>
#include <system_error>
#include <vector>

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

/// The file that writing to `path` would reach, whether or not it exists yet.
fs::path follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;  // as in Linux
  fs::path target = path;
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  fail_to("write", path, OsError{ELOOP});
}

/// Gives an open file as much of the metadata of the file at `path`, if any, as this user may.
void copy_metadata(const fs::path& path, int file) {
  struct stat old {};
  if (stat(path.c_str(), &old) != 0) return;
  // Only root can give a file away, but its group can often stay.
  [[maybe_unused]] const bool grouped =
      fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, uid_t(-1), old.st_gid) == 0;
  // Access control lists are among the extended attributes.
  std::vector<char> names(XATTR_LIST_MAX);
  std::vector<char> value(XATTR_SIZE_MAX);
  const ssize_t length = listxattr(path.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < length;
       name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(path.c_str(), name, value.data(), value.size());
    if (size >= 0) fsetxattr(file, name, value.data(), size, 0);
  }
  fchmod(file, old.st_mode & ALLPERMS);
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
  // An absolute path still holds if another thread changes the working directory.
  path_ = fs::absolute(follow_links(path), error);
  if (error) fail_to("write", path, OsError{error.value()});
  check_is_file("write", path_, fs::status(path_, error));
  temporary_ =
      path_.parent_path() / (".keylink-" + std::to_string(std::random_device{}()) + ".tmp");
  file_.reset(std::fopen(temporary_.c_str(), "wbxe"));
  if (!file_) fail_to("write", path_, OsError{errno});
  copy_metadata(path_, fileno(file_.get()));
}

ReplacementFile::~ReplacementFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void ReplacementFile::write(const void* data, u64 bytes) {
  if (std::fwrite(data, 1, bytes, file_.get()) != bytes) fail_to("write", path_, OsError{errno});
  // Waits for the earlier writes to reach the disk and starts this one, so that the final fsync,
  // which cannot be cancelled, has little left to do. A failed write is reported only once.
  if (sync_file_range(fileno(file_.get()), 0, 0,
                      SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE) != 0 &&
      (errno == EIO || errno == ENOSPC || errno == EDQUOT)) {
    fail_to("write", path_, OsError{errno});
  }
}

void ReplacementFile::commit(const std::function<void()>& may_cancel) {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 ||
      std::fclose(file_.release()) != 0) {
    fail_to("write", path_, OsError{errno});
  }
  may_cancel();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to("write", path_, OsError{errno});
  temporary_.clear();
  // Either file is whole whatever happens now; this only hastens the new one's name to the disk.
  if (const int folder = open((path_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
      folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

}  // namespace keylink::host
