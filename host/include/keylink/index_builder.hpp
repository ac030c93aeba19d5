#pragma once

#include <memory>

#include <keylink/index.hpp>

namespace keylink {

/// Builds an `Index` from chunks of integer keys that ascend, or descend, throughout.
template <class Key>
class IndexBuilder {
  static_assert(device::kIsInteger<Key>, "KeyLink: only integer keys have an order");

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

}  // namespace keylink
