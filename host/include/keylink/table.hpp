#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <keylink/options.hpp>

namespace keylink {

/// Owns a table of any kind and types. The classes derived from it add the typed calls.
/// Copies share the table, and see its changes.
class Table {
 public:
  /// Takes ownership of a table from the C API.
  explicit Table(keylink_table* table) {
    Owner owner(table, &keylink_destroy);
    state_ = std::make_shared<State>(State{std::move(owner), {}, {}});
    refresh();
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
    std::vector<std::byte> bytes(info().saved_bytes);
    detail::Call call(options);
    call.check(keylink_save_buffer(handle(), bytes.data(), bytes.size(), call.options()));
    return bytes;
  }

  /// The keys, or a multimap's pairs. A mutable table is counted, after the work on `stream`.
  std::int64_t size(Stream stream = {}) const {
    std::int64_t count = 0;
    check(keylink_size(handle(), &count, stream.get()));
    return count;
  }
  bool empty(Stream stream = {}) const { return size(stream) == 0; }
  std::size_t nbytes() const { return info().bytes; }
  const void* block() const { return info().block; }
  Device device() const { return info().device; }
  Layout layout() const { return static_cast<Layout>(info().layout); }
  Encoding encoding() const { return static_cast<Encoding>(info().encoding); }
  bool assume_present() const { return info().assume_present != 0; }
  /// The key bits that each level of a trie takes, top first. Five more pick from a bitmap.
  std::vector<std::uint8_t> strides() const {
    return {info().strides, std::find(info().strides, std::end(info().strides), 0)};
  }
  const keylink_info& info() const { return state_->info; }
  const keylink_view& raw_view() const { return state_->view; }
  keylink_table* handle() const { return state_->table.get(); }

 protected:
  /// Follows a call that may have moved the table.
  void refresh() const {
    state_->info.size = sizeof state_->info;
    check(keylink_get_info(handle(), &state_->info));
    check(keylink_get_view(handle(), &state_->view));
  }

  template <class Create>
  static Table make(const Options& options, const Create& create) {
    detail::Call call(options);
    keylink_table* table = nullptr;
    call.check(create(call.options(), &table));
    return Table(table);
  }

 private:
  using Owner = std::unique_ptr<keylink_table, void (*)(keylink_table*)>;
  struct State {
    Owner table;
    keylink_info info;
    keylink_view view;
  };
  std::shared_ptr<State> state_;
};

}  // namespace keylink
