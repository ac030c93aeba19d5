#include <keylink/jit.hpp>
#include <keylink/keylink.hpp>

std::int64_t find_elsewhere(const keylink::Index<int>& index, int key);

int main() {
  const keylink::Index index(std::vector<int>{7, 3, 9});
  return index.find(9) == 2 && find_elsewhere(index, 3) == 1 ? 0 : 1;
}
