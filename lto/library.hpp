#pragma once

#include <string>
#include <tuple>

namespace keylink::lto {

struct Version {
  unsigned major = 0;
  unsigned minor = 0;

  std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
  bool operator<(Version other) const {
    return std::tie(major, minor) < std::tie(other.major, other.minor);
  }
};

/// A shared library of the CUDA toolkit. It stays loaded until the process ends.
class Library {
 public:
  /// Loads `path`, or if that is empty, lib<stem>.so of the CUDA version that KeyLink was built
  /// with: from the loader's search path, else from that toolkit's folder.
  Library(const std::string& stem, const std::string& path);

  template <class Function>
  Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }
  bool has(const std::string& name) const;
  /// Loads the library of this name from the same folder, if it is there.
  void load_neighbour(const std::string& name) const;
  const std::string& path() const { return path_; }

 private:
  void* symbol(const std::string& name) const;

  std::string stem_;
  std::string path_;
  void* handle_ = nullptr;
};

}  // namespace keylink::lto

/// The function that a CUDA header declares as `name`, from a `Library` or a `Linker`.
#define KEYLINK_IMPORT(owner, name) (owner).function<decltype(name)>(#name)
