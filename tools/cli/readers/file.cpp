#include "file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "errors.hpp"

namespace keylink::cli {
namespace {

void check(bool succeeded) {
  if (!succeeded) fail("cannot be read: ", std::strerror(errno));
}

}  // namespace

File::File(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), &std::fclose);
  std::FILE* stream = path == "-" ? stdin : opened.get();
  struct stat status {};
  check(stream != nullptr && fstat(fileno(stream), &status) == 0);

  if (opened && S_ISREG(status.st_mode) && status.st_size != 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(stream), 0);
    check(mapping != MAP_FAILED);  // NOLINT(performance-no-int-to-ptr)
    owner_.reset(mapping, [size](void* address) { munmap(address, size); });
    bytes_ = {static_cast<const char*>(mapping), size};
    return;
  }
  const auto copy = std::make_shared<std::string>();
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), stream)) {
    copy->append(chunk.data(), count);
  }
  check(std::ferror(stream) == 0);
  owner_ = copy;
  bytes_ = *copy;
}

}  // namespace keylink::cli
