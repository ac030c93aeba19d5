// A second file with the same headers, which must link with the first.
#include <keylink/jit.hpp>
#include <keylink/keylink.hpp>

std::int64_t find_elsewhere(const keylink::Index<int>& index, int key) {
  return index.view().find(key);
}
