#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace keylink::cli {

/// A file's bytes: mapped if it is a regular file, else read. The path "-" is standard input.
class File {
 public:
  explicit File(const std::string& path);
  std::string_view bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> owner_;
  std::string_view bytes_;
};

}  // namespace keylink::cli
