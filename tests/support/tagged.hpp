// A key with padding, and a user's hash and equality that also take its `id` alone.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include <keylink/device/platform.hpp>

namespace keylink::test {

struct Tagged {
  char tag;
  std::uint32_t id;
};

/// Keeps `Bits` bits of the id, so that tests can make the hash as poor as they like.
template <int Bits>
struct HashId {
  KEYLINK_FN std::uint64_t operator()(std::uint32_t id) const { return id & ((1ULL << Bits) - 1); }
  KEYLINK_FN std::uint64_t operator()(const Tagged& key) const { return (*this)(key.id); }
};

struct SameId {
  KEYLINK_FN bool operator()(const Tagged& key, std::uint32_t id) const { return key.id == id; }
  KEYLINK_FN bool operator()(const Tagged& a, const Tagged& b) const { return a.id == b.id; }
};

/// Keys with these ids, whose padding is `junk`.
inline std::vector<Tagged> tagged(const std::vector<std::uint32_t>& ids, int junk) {
  std::vector<Tagged> keys(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::memset(&keys[i], junk, sizeof(Tagged));
    keys[i].tag = 'k';
    keys[i].id = ids[i];
  }
  return keys;
}

}  // namespace keylink::test
