#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>

#include "runtime/words.hpp"

namespace keylink::host {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

class InputFile {
 public:
  explicit InputFile(const char* path);
  u64 size() const { return size_; }
  void read(void* to, u64 bytes);

 private:
  std::filesystem::path path_;
  u64 size_ = 0;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

/// Writes beside `path`, and takes its place only on `commit`. A symbolic link is followed, and the
/// new file gets the old one's permissions, owner and extended attributes.
class ReplacementFile {
 public:
  explicit ReplacementFile(const char* path);
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;
  ~ReplacementFile();

  void write(const void* data, u64 bytes);
  /// `may_cancel` runs once the data is on the disk, and keeps the old file if it throws.
  void commit(const std::function<void()>& may_cancel);

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

}  // namespace keylink::host
