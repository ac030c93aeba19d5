#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <keylink/options.hpp>

namespace keylink {

/// Owns a table of any kind and types. `Index` and `FrozenMap` add the typed lookups.
/// Copies share the table, which never changes.
class Table {
 public:
  /// Takes ownership of a table from the C API.
  explicit Table(keylink_table* table) : table_(table, &keylink_destroy) {
    info_.size = sizeof info_;
    check(keylink_get_info(table, &info_));
    check(keylink_get_view(table, &view_));
  }

  static Table load(const std::string& path, const Options& options = {}) {
    return make(options, [&](auto... rest) { return keylink_load(path.c_str(), rest...); });
  }
  static Table deserialize(const void* data, std::size_t bytes, const Options& options = {}) {
    return make(options, [&](auto... rest) { return keylink_load_buffer(data, bytes, rest...); });
  }
  /// A table over the caller's copy of a `block()`, which is on the options' device.
  static Table borrow(const void* block, std::size_t bytes, const Options& options = {}) {
    return make(options, [&](auto... rest) { return keylink_borrow(block, bytes, rest...); });
  }
  Table to(Device device, Options options = {}) const {
    options.device = device;
    return make(options, [&](auto... rest) { return keylink_copy(handle(), rest...); });
  }

  void save(const std::string& path, const Options& options = {}) const {
    detail::Call call(options);
    call.check(keylink_save(handle(), path.c_str(), call.options()));
  }
  /// The bytes that `save` writes.
  std::vector<std::byte> serialize(const Options& options = {}) const {
    std::vector<std::byte> bytes(info_.saved_bytes);
    detail::Call call(options);
    call.check(keylink_save_buffer(handle(), bytes.data(), bytes.size(), call.options()));
    return bytes;
  }

  std::int64_t size() const { return info_.count; }
  bool empty() const { return info_.count == 0; }
  std::size_t nbytes() const { return info_.bytes; }
  const void* block() const { return info_.block; }
  Device device() const { return info_.device; }
  Layout layout() const { return static_cast<Layout>(info_.layout); }
  bool assume_present() const { return info_.assume_present != 0; }
  /// The key bits that each level of a trie takes, top first. Five more pick from a bitmap.
  std::vector<std::uint8_t> strides() const {
    return {info_.strides, std::find(info_.strides, std::end(info_.strides), 0)};
  }
  const keylink_info& info() const { return info_; }
  const keylink_view& raw_view() const { return view_; }
  const keylink_table* handle() const { return table_.get(); }

 private:
  template <class Create>
  static Table make(const Options& options, const Create& create) {
    detail::Call call(options);
    keylink_table* table = nullptr;
    call.check(create(call.options(), &table));
    return Table(table);
  }

  std::shared_ptr<keylink_table> table_;
  keylink_info info_{};
  keylink_view view_{};
};

}  // namespace keylink
