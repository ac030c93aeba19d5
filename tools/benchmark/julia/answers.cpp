// Checks every kernel of host/julia/test/support/kernels.jl on a table that suits it.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "launcher.hpp"

namespace julia {
namespace {

using Bytes = std::vector<u8>;

constexpr u32 kKeys = 50'000;
constexpr const char* kLayoutNames[] = {"auto", "hashed", "trie", "sorted"};

struct KeyType {
  std::string name;
  keylink_dtype type;
  std::vector<std::string> map_values;
  Bytes mask = {};

  u32 bytes() const { return type.bytes * std::max<u32>(type.lanes, 1); }
  bool is_row() const { return type.lanes != 0 || type.kind == KEYLINK_BYTES; }
};

struct ValueType {
  std::string name;
  keylink_dtype type;
  Bytes fallback;
};

template <class T>
void append(Bytes& to, const T& item, u64 bytes = sizeof(T)) {
  const auto* from = reinterpret_cast<const u8*>(&item);
  to.insert(to.end(), from, from + bytes);
}

template <class... T>
Bytes bytes_of(T... items) {
  Bytes result;
  (append(result, items), ...);
  return result;
}

/// Appends key number `i`, or a non-key beside it. Keys ascend, with their top bit set.
void append_key(Bytes& to, const KeyType& key, u32 i, bool absent, u64 padding) {
  const u32 offset = 3 * i + i / 64 * 1024 + u32{absent};
  if (!key.mask.empty()) {
    append(to, padding << 8 | u8(offset));
    append(to, u64{offset});
  } else if (key.is_row()) {
    for (const u32 lane : {~offset, 7U, offset}) append(to, lane);
  } else {
    append(to, (__uint128_t{1} << (8 * key.bytes() - 1)) + offset, key.bytes());
  }
}

keylink_array host_array(Bytes& items, keylink_dtype type) {
  return {items.data(), kKeys, std::int64_t(items.size() / kKeys), type, {KEYLINK_DEVICE_CPU, 0}};
}

struct Checker {
  const Folders& folders;
  u64 launches = 0;

  void expect(const std::string& stem, int layout, const Table& table, const Bytes& input,
              u64 count, const Bytes& expected, const Bytes& mask = {}) {
    const std::string name = stem + "_" + kLayoutNames[layout];
    const auto from = gpu_array<u8>(input.size());
    const auto to = gpu_array<u8>(expected.size());
    check(cudaMemcpy(from.get(), input.data(), input.size(), cudaMemcpyHostToDevice));
    for (const std::string& folder : folders) {
      const std::string what = folder + "/" + name;
      check(cudaMemset(to.get(), 0xa5, expected.size()));
      const Kernel kernel(folder, name);
      kernel(to.get(), from.get(), count, table.view);
      Bytes got(expected.size());
      const cudaError_t error = cudaMemcpy(got.data(), to.get(), got.size(), cudaMemcpyDefault);
      if (error != cudaSuccess) throw std::runtime_error(what + ": " + cudaGetErrorString(error));
      for (u64 at = 0; at < got.size(); ++at) {
        if (got[at] == expected[at] || (!mask.empty() && mask[at % mask.size()] == 0)) continue;
        throw std::runtime_error(what + ": wrong answer " +
                                 std::to_string(at / (got.size() / count)));
      }
      ++launches;
    }
  }

  /// Each key is asked for, and so is the non-key beside it.
  void check_layout(const KeyType& key, int layout, const std::vector<ValueType>& value_types) {
    Bytes keys, queries, positions, found;
    for (u32 i = 0; i < kKeys; ++i) {
      append_key(keys, key, i, false, i);
      append(positions, u64{i} + 1);
      for (const bool absent : {false, true}) {
        append_key(queries, key, i, absent, ~u64{i});
        append(found, absent ? 0 : i + 1);
      }
    }
    keylink_options options = gpu_options();
    options.layout = layout;
    options.keep_keys = 1;
    options.row_mask = key.mask.empty() ? nullptr : key.mask.data();
    const Table index(host_array(keys, key.type), nullptr, options);
    expect("index_find_" + key.name, layout, index, queries, 2 * kKeys, found);
    expect("index_checked_" + key.name, layout, index, queries, 2 * kKeys, found);
    expect("index_key_at_" + key.name, layout, index, positions, kKeys, keys, key.mask);

    options.keep_keys = 0;
    for (const ValueType& value : value_types) {
      if (std::count(key.map_values.begin(), key.map_values.end(), value.name) == 0) continue;
      Bytes values, answers;
      for (u32 i = 0; i < kKeys; ++i) {
        const u64 words[] = {i * 0x9e3779b97f4a7c15, ~u64{i}};
        append(values, words, value.type.bytes);
        append(answers, words, value.type.bytes);
        answers.insert(answers.end(), value.fallback.begin(), value.fallback.end());
      }
      const keylink_array value_array = host_array(values, value.type);
      const Table map(host_array(keys, key.type), &value_array, options);
      for (const std::string operation : {"map_get_", "map_checked_"}) {
        expect(operation + key.name + "_" + value.name, layout, map, queries, 2 * kKeys, answers);
      }
    }
  }
};

}  // namespace

void check_answers(const Folders& folders) {
  const std::vector<KeyType> key_types = {
      {"u32", {KEYLINK_UINT, 0, 0, 4}, {"f32"}},
      {"i32", {KEYLINK_INT, 0, 0, 4}, {}},
      {"u64", {KEYLINK_UINT, 0, 0, 8}, {"f64", "c128"}},
      {"i64", {KEYLINK_INT, 0, 0, 8}, {}},
      {"u128", {KEYLINK_UINT, 0, 0, 16}, {"f64"}},
      {"i128", {KEYLINK_INT, 0, 0, 16}, {}},
      {"row", {KEYLINK_UINT, 0, 3, 4}, {"f32", "c128"}},
      {"padded", {KEYLINK_BYTES, 0, 0, 16}, {}, bytes_of(u64{0xff}, ~u64{0})}};
  const std::vector<ValueType> value_types = {
      {"f32", {KEYLINK_FLOAT, 0, 0, 4}, bytes_of(-1.0F)},
      {"f64", {KEYLINK_FLOAT, 0, 0, 8}, bytes_of(-1.0)},
      {"c128", {KEYLINK_COMPLEX, 0, 0, 16}, bytes_of(-1.0, 0.0)}};
  Checker checker{folders};
  for (const KeyType& key : key_types) {
    for (const int layout : {KEYLINK_LAYOUT_HASHED, KEYLINK_LAYOUT_TRIE, KEYLINK_LAYOUT_SORTED}) {
      if (key.is_row() && layout != KEYLINK_LAYOUT_HASHED) continue;
      checker.check_layout(key, layout, value_types);
    }
  }
  std::printf("every answer is right in %s launches\n", std::to_string(checker.launches).c_str());
}

}  // namespace julia
