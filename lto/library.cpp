#include "library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <vector>

#include "error.hpp"

namespace keylink::lto {

Library::Library(const std::string& stem, const std::string& path) : stem_("lib" + stem) {
  const std::string soname = stem_ + ".so." KEYLINK_CUDA_MAJOR;
  std::vector<std::string> candidates{path};
  if (path.empty()) candidates = {soname, KEYLINK_CUDA_LIBRARIES "/" + soname};
  std::string reasons;
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    path_ = candidate;
    if (handle_ != nullptr) return;
    reasons.append(reasons.empty() ? "" : "; ").append(dlerror());
  }
  throw Error("cannot load " + stem_ + " (" + reasons +
              "). It is part of the CUDA toolkit: install that, or give the library's path");
}

bool Library::has(const std::string& name) const { return dlsym(handle_, name.c_str()) != nullptr; }

void Library::load_neighbour(const std::string& name) const {
  const link_map* loaded = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) != 0) return;
  dlopen(std::filesystem::path(loaded->l_name).replace_filename(name).c_str(), RTLD_NOW);
}

void* Library::symbol(const std::string& name) const {
  void* address = dlsym(handle_, name.c_str());
  if (address == nullptr) {
    throw Error(path_ + " has no function " + name + "; KeyLink needs the " + stem_ +
                " of CUDA 12 or newer");
  }
  return address;
}

}  // namespace keylink::lto
