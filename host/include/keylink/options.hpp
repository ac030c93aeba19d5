#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include <keylink/allocator.hpp>
#include <keylink/placement.hpp>

namespace keylink {

enum class Layout {
  automatic = KEYLINK_LAYOUT_AUTO,
  hashed = KEYLINK_LAYOUT_HASHED,
  trie = KEYLINK_LAYOUT_TRIE,
  sorted = KEYLINK_LAYOUT_SORTED,
};

inline const char* to_string(Layout layout) {
  constexpr const char* kNames[] = {"auto", "hashed", "trie", "sorted"};
  return kNames[static_cast<int>(layout)];
}

/// How a table stores its keys.
enum class Encoding {
  hashed = KEYLINK_ENCODING_HASHED,
  trie = KEYLINK_ENCODING_TRIE,
  sorted = KEYLINK_ENCODING_SORTED,
  sparse_trie = KEYLINK_ENCODING_SPARSE_TRIE,  ///< these two are of the sorted layout
  radix_tree = KEYLINK_ENCODING_RADIX_TREE,
  packed = KEYLINK_ENCODING_PACKED,  ///< and these two of the hashed one
  dense = KEYLINK_ENCODING_DENSE,
};

inline const char* to_string(Encoding encoding) {
  constexpr const char* kNames[] = {"none",        "hashed",     "trie",   "sorted",
                                    "sparse_trie", "radix_tree", "packed", "dense"};
  return kNames[static_cast<int>(encoding)];
}

/// The lookups that a table of ordered keys is built for.
enum class Tune { random = KEYLINK_TUNE_RANDOM, products = KEYLINK_TUNE_PRODUCTS };

/// The fields are those of `keylink_options`.
struct Options {
  Device device;  ///< by default, where the keys are
  Stream stream;
  Layout layout = Layout::automatic;
  bool keep_keys = false;             ///< a hashed table stores its keys, for `key_at`
  bool assume_present = false;        ///< every query is a key, so a hashed table can be smaller
  std::uint64_t scratch_bytes = 0;    ///< the most scratch a build takes; 0 means 4e9
  std::vector<std::uint8_t> strides;  ///< forces a trie with these levels
  Allocator allocator;
  /// Gets the work done and its total (0 while unknown). Returning false, or throwing, cancels.
  std::function<bool(std::int64_t done, std::int64_t total)> progress;
  Tune tune = Tune::random;
  int format = KEYLINK_FORMAT;  ///< 1 for a table that kernels of release 0.1 will read
};

namespace detail {

/// Options in their C form. Carries an exception from the progress callback past the C API.
class Call {
 public:
  explicit Call(const Options& from) : progress_(from.progress) {
    const auto& strides = from.strides;
    if (strides.size() > KEYLINK_MAX_LEVELS || std::count(strides.begin(), strides.end(), 0) != 0) {
      throw Error(KEYLINK_INVALID_ARGUMENT, "a trie has at most 16 strides, and none is 0");
    }
    options_.size = sizeof options_;
    options_.device = from.device;
    options_.stream = from.stream.get();
    options_.allocator = from.allocator;
    options_.scratch_bytes = from.scratch_bytes;
    options_.progress = progress_ ? &report : nullptr;
    options_.progress_context = this;
    options_.layout = static_cast<std::int32_t>(from.layout);
    options_.tune = static_cast<std::int32_t>(from.tune);
    options_.format = from.format;
    options_.keep_keys = from.keep_keys ? 1 : 0;
    options_.assume_present = from.assume_present ? 1 : 0;
    std::copy(strides.begin(), strides.end(), options_.strides);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  keylink_options* options() { return &options_; }

  void check(keylink_status status) {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    keylink::check(status);
  }

  /// Runs the body of a callback, and gives the C API its result.
  template <class Body>
  static std::int32_t guard(void* call, const Body& body) noexcept {
    try {
      return body() ? 0 : 1;
    } catch (...) {
      static_cast<Call*>(call)->thrown_ = std::current_exception();
      return 1;
    }
  }

 private:
  static std::int32_t report(void* call, std::int64_t done, std::int64_t total) noexcept {
    return guard(call, [&] { return static_cast<Call*>(call)->progress_(done, total); });
  }

  keylink_options options_{};
  std::function<bool(std::int64_t, std::int64_t)> progress_;
  std::exception_ptr thrown_;
};

}  // namespace detail
}  // namespace keylink
