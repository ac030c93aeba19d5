// Every way to make a table, in C++ and in C, behind one pair of calls. A test that loops over
// `subjects` holds for every type.
#pragma once

#include <ostream>

#include "on_device.hpp"

namespace keylink::test {

struct Subject {
  enum Type { kIndex, kFrozenMap, kChunks, kFactorize, kMultiMap, kHashSet, kHashMap, kCounter };

  Type type;
  Options options;
  bool in_c;

  bool refuses_repeats() const { return type <= kChunks; }
  bool takes_values() const { return type == kFrozenMap || type == kMultiMap || type == kHashMap; }
  bool is_mutable() const { return type == kHashSet || type == kHashMap; }
  bool needs_order() const { return type == kChunks || options.layout >= Layout::trie; }

  /// A table of the keys. Those with values give each key its position, unless told otherwise.
  template <class Keys>
  Table make(const Keys& keys) const {
    return make(keys, counting(keys.size()));
  }
  template <class Keys, class Values>
  Table make(const Keys& keys, const Values& values) const {
    using Key = ItemOf<const Keys&>;
    const auto given = [](const auto& items) {
      return Span<const ItemOf<decltype(items)>>(items.data(), items.size(), items.device(),
                                                 items.stride());
    };
    return in_c ? make_in_c(span(keys).array(), span(values).array(), detail::member_mask<Key>())
                : make_in_cpp(given(span(keys)), given(span(values)));
  }

  /// Each query's position or value, or `miss`. A set or a counter gives 0 for a hit.
  /// In C++ the view must agree with the bulk call.
  template <class Key, class Query>
  Positions ask(const Table& table, const std::vector<Query>& queries,
                std::int64_t miss = -1) const {
    if (in_c) return ask_in_c(table, span(queries).array(), miss);
    Positions answers = ask_in_bulk<Key>(table, queries, miss);
    const Table here = table.to(Device::cpu());
    for (std::size_t i = 0; i < queries.size(); ++i) {
      EXPECT_EQ(ask_view<Key>(here, queries[i], miss), answers[i]) << "query " << i << " of a view";
    }
    return answers;
  }

  /// What `ask` gives for keys at these positions, where -1 is a miss.
  Positions answers(Positions positions) const {
    if (type != kHashSet && type != kCounter) return positions;
    for (std::int64_t& position : positions) position = std::min<std::int64_t>(position, 0);
    return positions;
  }

  /// Equal for equal input. A mutable table's slots depend on the order in which threads came.
  std::vector<std::byte> bytes(const Table& table) const {
    if (!is_mutable()) return table.serialize();
    keylink_table* frozen = nullptr;
    check(keylink_freeze(table.handle(), nullptr, &frozen));
    return Table(frozen).serialize();
  }

  Table make_in_c(const keylink_array& keys, const keylink_array& values,
                  const void* row_mask = nullptr) const {
    detail::Call call(options);
    keylink_options* raw = call.options();
    raw->row_mask = row_mask;
    const keylink_array* beside = takes_values() ? &values : nullptr;
    keylink_table* table = nullptr;
    if (type == kIndex || type == kFrozenMap) {
      check(keylink_build(&keys, beside, raw, &table));
    } else if (type == kMultiMap) {
      check(keylink_multimap_build(nullptr, &keys, beside, raw, &table));
    } else if (type == kFactorize) {
      Positions codes(keys.count);
      const keylink_array out = span(codes).array();
      check(keylink_factorize(&keys, &out, raw, &table));
    } else if (type == kChunks) {
      keylink_builder* builder = nullptr;
      check(keylink_builder_create(keys.dtype, raw, &builder));
      const std::shared_ptr<keylink_builder> owner(builder, keylink_builder_destroy);
      check(keylink_builder_add(builder, &keys));
      check(keylink_builder_finish(builder, &table));
    } else {
      const keylink_dtype value_type = type == kHashMap ? values.dtype : keylink_dtype{};
      check(type == kCounter ? keylink_counter_create(keys.dtype, 14, raw, &table)
                             : keylink_create(keys.dtype, value_type, 0, raw, &table));
      std::unique_ptr<keylink_table, void (*)(keylink_table*)> owner(table, keylink_destroy);
      const keylink_batch batch = Batch(options.stream).with(keys, beside);
      check(type == kCounter ? keylink_counter_add(table, &keys, raw->stream)
                             : keylink_update(table, KEYLINK_OP_INSERT, &batch));
      return Table(owner.release());
    }
    return Table(table);
  }

  Positions ask_in_c(const Table& table, const keylink_array& queries,
                     std::int64_t miss = -1) const {
    Positions answers(queries.count, miss);
    const keylink_array out = span(answers).array();
    if (type == kFrozenMap || type == kHashMap) {
      check(keylink_get(table.handle(), &queries, &miss, &out, nullptr));
    } else if (type == kMultiMap) {
      const keylink_matches matches{sizeof matches, nullptr, &out, nullptr, &miss, 1, 0};
      std::int64_t count = 0;
      check(keylink_multimap_retrieve(table.handle(), &queries, &matches, &count, nullptr));
    } else if (type == kHashSet) {
      std::vector<std::uint8_t> found(answers.size());
      const keylink_array flags = span(found).array();
      check(keylink_contains(table.handle(), &queries, &flags, nullptr));
      return zero_where(found, miss);
    } else if (type == kCounter) {
      return counted(table, answers.size(), miss, [&](const Table& copy, std::size_t i) {
        keylink_array one = queries;
        one.data = static_cast<char*>(one.data) + std::int64_t(i) * one.stride;
        one.count = 1;
        check(keylink_counter_add(copy.handle(), &one, nullptr));
      });
    } else {
      check(keylink_find(table.handle(), &queries, &out, nullptr));
    }
    return answers;
  }

  friend std::ostream& operator<<(std::ostream& out, const Subject& subject) {
    constexpr const char* kNames[] = {"Index",    "FrozenMap", "IndexBuilder", "factorize",
                                      "MultiMap", "HashSet",   "HashMap",      "DistinctCounter"};
    return out << kNames[subject.type] << ", layout " << to_string(subject.options.layout)
               << (subject.in_c ? ", in C" : ", in C++");
  }

 private:
  template <class Key>
  Table make_in_cpp(Span<const Key> keys, Span<const std::int64_t> values) const {
    if (type == kIndex) return Index(keys, options);
    if (type == kFrozenMap) return FrozenMap(keys, values, options);
    if (type == kMultiMap) return MultiMap(keys, values, options);
    if (type == kFactorize) return factorize(keys, Positions(keys.size()), options);
    if (type == kHashSet) {
      HashSet<Key> set(0, options);
      set.insert(keys, options.stream);
      return set;
    }
    if (type == kHashMap) {
      HashMap<Key, std::int64_t> map(0, options);
      map.insert(keys, values, options.stream);
      return map;
    }
    if constexpr (device::kIsInteger<Key>) {
      if (type == kChunks) {
        IndexBuilder<Key> builder(options);
        builder.add(keys);
        return builder.finish();
      }
    }
    DistinctCounter<Key> counter(14, options);
    counter.add(keys, options.stream);
    return counter;
  }

  template <class Key, class Query>
  Positions ask_in_bulk(const Table& table, const std::vector<Query>& queries,
                        std::int64_t miss) const {
    Positions answers(queries.size(), miss);
    if (type == kFrozenMap) return FrozenMap<Key, std::int64_t>(table).get(queries, miss);
    if (type == kHashMap) return HashMap<Key, std::int64_t>(table).get(queries, miss);
    if (type == kMultiMap) {
      Positions positions(queries.size());
      MultiMap<Key, std::int64_t>(table).retrieve_outer(queries, miss, positions, answers);
    } else if (type == kHashSet) {
      std::vector<std::uint8_t> found(queries.size());
      HashSet<Key>(table).contains(queries, found);
      return zero_where(found, miss);
    } else if (type == kCounter) {
      return counted(table, queries.size(), miss, [&](const Table& copy, std::size_t i) {
        DistinctCounter<Key>(copy).add(host_span(&queries[i], 1));
      });
    } else {
      Index<Key>(table).find(queries, answers);
    }
    return answers;
  }

  template <class Key, class Query>
  std::int64_t ask_view(const Table& table, const Query& query, std::int64_t miss) const {
    if (type == kFrozenMap) return FrozenMap<Key, std::int64_t>(table).view().get(query, miss);
    if (type == kHashMap) return HashMap<Key, std::int64_t>(table).view().get(query, miss);
    if (type == kHashSet) return HashSet<Key>(table).view().contains(query) ? 0 : miss;
    if (type == kMultiMap) {
      const auto values = MultiMap<Key, std::int64_t>(table).view().equal_range(query);
      return values.size() == 0 ? miss : values[0];
    }
    if (type != kCounter) return Index<Key>(table).view().find(query);
    return counted(table, 1, miss, [&](const Table& copy, std::size_t /*i*/) {
      DistinctCounter<Key>(copy).view().add(query);
    })[0];
  }

  static Positions zero_where(const std::vector<std::uint8_t>& found, std::int64_t miss) {
    Positions answers(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) answers[i] = found[i] != 0 ? 0 : miss;
    return answers;
  }

  /// A counter of few keys has seen a query if `add(copy, i)` changes nothing.
  template <class Add>
  static Positions counted(const Table& table, std::size_t count, std::int64_t miss,
                           const Add& add) {
    std::vector<std::uint8_t> seen(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Table copy = table.to(table.device());
      add(copy, i);
      seen[i] = copy.serialize() == table.serialize();
    }
    return zero_where(seen, miss);
  }
};

/// Each type in each of its layouts, in one language.
inline std::vector<Subject> subjects(Options options, bool in_c) {
  std::vector<Subject> all;
  for (int type = Subject::kIndex; type <= Subject::kCounter; ++type) {
    for (const Layout layout : {Layout::automatic, Layout::hashed, Layout::trie, Layout::sorted}) {
      options.layout = layout;
      const bool fits = type == Subject::kChunks ? layout != Layout::hashed
                                                 : type < Subject::kChunks || layout == Layout{};
      if (fits) all.push_back({Subject::Type(type), options, in_c});
    }
  }
  return all;
}

/// Runs `test(subject)` for each of them in both languages.
template <class Test>
void for_each_subject(const Options& options, const Test& test) {
  for (const bool in_c : {false, true}) {
    for (const Subject& subject : subjects(options, in_c)) {
      SCOPED_TRACE(subject);
      test(subject);
    }
  }
}

}  // namespace keylink::test
