// What the tests ask of a kernel that was built from the release. NVRTC compiles this header too,
// so it includes nothing, and must follow a header that defines `keylink_view`.
#pragma once

#ifdef __CUDACC__
#define RELEASE_FN __device__ inline
#else
#define RELEASE_FN inline
#endif

namespace release {

struct Row {
  int x, y, z;
};

enum class KeyType { u32, u64, i64, u128, row };

/// What a kernel does with key number `i`, and its answer. Every table's values are `long long`.
enum class Operation {
  find,         ///< the key's position in an `Index`, or -1
  is_key_at,    ///< whether `key_at(i)` of an `Index` is the key
  get,          ///< the key's value in a `FrozenMap`, or -1
  hash_get,     ///< the key's value in a `HashMap`, or -1
  hash_add,     ///< adds 1 to the key's value in a `HashMap`, and answers the sum
  hash_erase,   ///< whether the key was removed from a `HashMap`
  read_slot,    ///< the value in slot `i` of a `HashMap`, or -1; the key is not used
  sum_values,   ///< the sum of the key's values in a `MultiMap`
  counter_add,  ///< adds the key to a `DistinctCounter`, and answers 0
};

struct Request {
  keylink_view view;
  Operation operation;
  KeyType key_type;
  const void* keys;
  long long* answers;
  int count;
};

/// Answers key number `i` with `Lookups::answer`.
template <class Lookups>
RELEASE_FN long long answer(const Request& request, int i) {
  const void* keys = request.keys;
  switch (request.key_type) {
    case KeyType::u32:
      return Lookups::answer(request, i, static_cast<const unsigned*>(keys)[i]);
    case KeyType::u64:
      return Lookups::answer(request, i, static_cast<const unsigned long long*>(keys)[i]);
    case KeyType::i64:
      return Lookups::answer(request, i, static_cast<const long long*>(keys)[i]);
    case KeyType::u128:
      return Lookups::answer(request, i, static_cast<const __uint128_t*>(keys)[i]);
    default:
      return Lookups::answer(request, i, static_cast<const Row*>(keys)[i]);
  }
}

/// On a GPU each thread answers one key. On the CPU the caller answers them all.
template <class Lookups>
RELEASE_FN void answer_all(const Request& request) {
#ifdef __CUDACC__
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < request.count) request.answers[i] = answer<Lookups>(request, i);
#else
  for (int i = 0; i < request.count; ++i) request.answers[i] = answer<Lookups>(request, i);
#endif
}

RELEASE_FN bool operator==(Row a, Row b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

}  // namespace release
