#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include <keylink/index.hpp>

namespace keylink {

/// Builds an `Index` from chunks of keys that ascend, or descend, throughout. They are integers, or
/// `std::array`s of them.
template <class Key>
class IndexBuilder {
  static_assert(dtype_of<Key>().kind == KEYLINK_INT || dtype_of<Key>().kind == KEYLINK_UINT,
                "KeyLink: only integer keys have an order");

 public:
  explicit IndexBuilder(const Options& options = {})
      : call_(std::make_unique<detail::Call>(options)) {
    keylink_builder* builder = nullptr;
    check(keylink_builder_create(dtype_of<Key>(), call_->options(), &builder));
    builder_.reset(builder);
  }

  /// A chunk that is out of order throws, and leaves the builder as it was.
  template <class Keys>
  void add(const Keys& keys) {
    const keylink_array array = span(keys).array();
    call_->check(keylink_builder_add(builder_.get(), &array));
  }

  /// Adds only the keys whose byte in `mask` is not 0.
  template <class Keys, class Mask>
  void add(const Keys& keys, const Mask& mask) {
    const keylink_array array = span(keys).array();
    const keylink_array flags = span(mask).array();
    call_->check(keylink_builder_add_where(builder_.get(), &array, &flags));
  }

  Index<Key> finish() {
    keylink_table* table = nullptr;
    call_->check(keylink_builder_finish(builder_.get(), &table));
    return Index<Key>(Table(table));
  }

 private:
  struct Destroy {
    void operator()(keylink_builder* builder) const { keylink_builder_destroy(builder); }
  };
  std::unique_ptr<detail::Call> call_;
  std::unique_ptr<keylink_builder, Destroy> builder_;
};

/// A new index of some of an ordered index's keys, which never exist as one array. `keep(keys,
/// mask)` gets two spans on the index's device, and on the options' stream sets a byte to 1 or 0
/// for each key.
template <class Key, class Keep>
Index<Key> filter(const Index<Key>& index, const Keep& keep, Options options = {},
                  std::int64_t chunk_size = 1 << 24) {
  if (index.layout() == Layout::hashed || chunk_size < 1) {
    throw Error(KEYLINK_INVALID_ARGUMENT,
                "filter needs an index that is not hashed, and a chunk size of 1 or more");
  }
  if (options.device.type == KEYLINK_DEVICE_AUTO) options.device = index.device();
  const auto progress = std::exchange(options.progress, nullptr);
  IndexBuilder<Key> builder(options);
  const std::int64_t total = index.size();
  const Array<Key> keys(std::min(chunk_size, total), index.device());
  const Array<std::uint8_t> mask(keys.size(), index.device());
  for (std::int64_t done = 0; done < total;) {
    const std::int64_t length = std::min(chunk_size, total - done);
    const Span<const Key> chunk(keys.data(), length, index.device());
    const Span<std::uint8_t> flags(mask.data(), length, index.device());
    const keylink_array array = chunk.array();
    check(keylink_keys_from(index.handle(), done, &array, options.stream.get()));
    keep(chunk, flags);
    builder.add(chunk, flags);
    done += length;
    if (progress && !progress(done, total))
      throw Error(KEYLINK_CANCELLED, "the filter was cancelled");
  }
  return builder.finish();
}

}  // namespace keylink
