// Answers a request through the C functions of the modules that the release emitted.
#pragma once

#include <emitted_header.h>

#include "request.hpp"

namespace release {

struct ModuleLookups {
  using Word = unsigned long long;

// Defines `answer` for one type of key. The last arguments pass `key` to the functions of `suffix`.
#define RELEASE_ANSWER(Key, suffix, ...)                                                \
  RELEASE_FN static long long answer(const Request& request, int i, Key key) {          \
    const keylink_view* view = &request.view;                                           \
    long long words[3] = {};                                                            \
    switch (request.operation) {                                                        \
      case Operation::find:                                                             \
        return keylink_index_find_##suffix(view, __VA_ARGS__);                          \
      case Operation::is_key_at:                                                        \
        return key_at_##suffix(view, i) == key;                                         \
      case Operation::get:                                                              \
        return keylink_map_get_##suffix(view, __VA_ARGS__, ~Word{0});                   \
      case Operation::hash_get:                                                         \
        return keylink_hash_find_##suffix(view, __VA_ARGS__, 0, words) ? words[0] : -1; \
      case Operation::hash_add:                                                         \
        keylink_hash_update_##suffix(view, __VA_ARGS__, 1, kAdd, words);                \
        return words[0];                                                                \
      case Operation::hash_erase:                                                       \
        return keylink_hash_erase_##suffix(view, __VA_ARGS__);                          \
      case Operation::read_slot:                                                        \
        return keylink_slots_read(view, i, words) ? words[2] : -1;                      \
      case Operation::sum_values:                                                       \
        words[1] = keylink_multimap_range_##suffix(view, __VA_ARGS__, words);           \
        return sum(reinterpret_cast<const long long*>(words[0]), words[1]);             \
      default:                                                                          \
        keylink_counter_add_##suffix(view, __VA_ARGS__);                                \
        return 0;                                                                       \
    }                                                                                   \
  }
  RELEASE_ANSWER(unsigned, u32, key)
  RELEASE_ANSWER(Word, u64, key)
  RELEASE_ANSWER(long long, i64, key)
  RELEASE_ANSWER(__uint128_t, u128, Word(key), Word(key >> 64))
  RELEASE_ANSWER(Row, row, &key, sizeof key)
#undef RELEASE_ANSWER

 private:
  static constexpr int kAdd = 2;  // KEYLINK_OP_ADD, which the emitted header does not declare

  RELEASE_FN static unsigned key_at_u32(const keylink_view* view, int i) {
    return keylink_index_key_at_u32(view, i);
  }
  RELEASE_FN static Word key_at_u64(const keylink_view* view, int i) {
    return keylink_index_key_at_u64(view, i);
  }
  RELEASE_FN static long long key_at_i64(const keylink_view* view, int i) {
    return keylink_index_key_at_i64(view, i);
  }
  RELEASE_FN static __uint128_t key_at_u128(const keylink_view* view, int i) {
    __uint128_t key = 0;
    keylink_index_key_at_u128(view, i, &key);
    return key;
  }
  RELEASE_FN static Row key_at_row(const keylink_view* view, int i) {
    Row key{};
    keylink_index_key_at_row(view, i, &key, sizeof key);
    return key;
  }

  RELEASE_FN static long long sum(const long long* values, long long count) {
    long long total = 0;
    for (long long i = 0; i < count; ++i) total += values[i];
    return total;
  }
};

}  // namespace release
