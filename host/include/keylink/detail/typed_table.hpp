#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include <keylink/span.hpp>
#include <keylink/table.hpp>
#include <keylink/type_name.hpp>

namespace keylink::detail {

/// Gives `Table`'s ways to make a table the type `Derived`, which is constructible from one.
template <class Derived>
class TypedTable : public Table {
 public:
  static Derived load(const std::string& path, const Options& options = {}) {
    return Derived(Table::load(path, options));
  }
  static Derived deserialize(const void* data, std::size_t bytes, const Options& options = {}) {
    return Derived(Table::deserialize(data, bytes, options));
  }
  static Derived borrow(const void* block, std::size_t bytes, const Options& options = {}) {
    return Derived(Table::borrow(block, bytes, options));
  }
  Derived to(Device device, const Options& options = {}) const {
    return Derived(Table::to(device, options));
  }

 protected:
  TypedTable(Table table, std::int32_t kind) : Table(std::move(table)) {
    if (info().kind != kind) {
      throw Error(KEYLINK_TYPE_ERROR, std::string("the table's kind is ") + kind_name(info().kind) +
                                          ", not " + kind_name(kind));
    }
  }

  static void require(bool holds, const char* otherwise) {
    if (!holds) throw Error(KEYLINK_TYPE_ERROR, otherwise);
  }
  template <class Key>
  void require_keys(bool user_hashed) const {
    require_type("keys", info().key_type, dtype_of<Key>());
    require((info().user_hashed != 0) == user_hashed,
            user_hashed ? "the table was built without a user's hash"
                        : "the table was built with a user's hash, which its type must name");
  }
  template <class Value>
  void require_values() const {
    require_type("values", info().value_type, dtype_of<Value>());
  }

 private:
  static void require_type(const std::string& items, keylink_dtype held, keylink_dtype wanted) {
    if (compatible(held, wanted)) return;
    throw Error(KEYLINK_TYPE_ERROR,
                "the table's " + items + " are " + type_name(held) + ", not " + type_name(wanted));
  }
};

}  // namespace keylink::detail
