#pragma once

#include <keylink/detail/mutable_table.hpp>
#include <keylink/index.hpp>

namespace keylink {

/// A set of integers, or of rows of up to 16 bytes, that the host and kernels write to.
template <class Key, class Hash = Builtin, class Equal = Builtin>
class HashSet : public detail::MutableTable<HashSet<Key, Hash, Equal>,
                                            HashSetView<Key, Hash, Equal>, Key, Hash, Equal> {
  using Base = detail::MutableTable<HashSet, HashSetView<Key, Hash, Equal>, Key, Hash, Equal>;

 public:
  /// By default on the CPU.
  explicit HashSet(std::int64_t capacity = 0, const Options& options = {})
      : HashSet(Base::create({}, capacity, options)) {}
  /// Throws unless the table is a set with these types.
  explicit HashSet(Table table) : Base(std::move(table), KEYLINK_HASH_SET) {}

  template <class Keys>
  void insert(const Keys& keys, const Batch& batch = {}) {
    this->update_with(Op::insert, keys, nullptr, batch);
  }

  /// An index of the keys, in which integers ascend.
  Index<Key> freeze(const Options& options = {}) const { return Index<Key>(this->frozen(options)); }
};

}  // namespace keylink
