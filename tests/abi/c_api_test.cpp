// The C API: its numbers, structs and functions.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include <keylink/counter.h>
#include <keylink/jit.h>
#include <keylink/multimap.h>
#include <keylink/rule.h>

#include "pins.hpp"

namespace {

using Status = keylink_status;
using Table = keylink_table;
using Array = const keylink_array*;
using Options = const keylink_options*;
using Rule = const keylink_rule*;

PIN_SIZE(keylink_status, 4);
PIN_VALUE(KEYLINK_MAX_LEVELS, 16);

PIN_VALUE(KEYLINK_OK, 0);
PIN_VALUE(KEYLINK_INVALID_ARGUMENT, 1);
PIN_VALUE(KEYLINK_TYPE_ERROR, 2);
PIN_VALUE(KEYLINK_DUPLICATE_KEY, 3);
PIN_VALUE(KEYLINK_OUT_OF_ORDER, 4);
PIN_VALUE(KEYLINK_UNSUITABLE_LAYOUT, 5);
PIN_VALUE(KEYLINK_OUT_OF_RANGE, 6);
PIN_VALUE(KEYLINK_OUT_OF_MEMORY, 7);
PIN_VALUE(KEYLINK_CUDA_ERROR, 8);
PIN_VALUE(KEYLINK_JIT_ERROR, 9);
PIN_VALUE(KEYLINK_IO_ERROR, 10);
PIN_VALUE(KEYLINK_BAD_TABLE, 11);
PIN_VALUE(KEYLINK_CANCELLED, 12);
PIN_VALUE(KEYLINK_INTERNAL_ERROR, 13);
PIN_VALUE(KEYLINK_FULL, 14);

PIN_VALUE(KEYLINK_ENCODING_HASHED, 1);
PIN_VALUE(KEYLINK_ENCODING_TRIE, 2);
PIN_VALUE(KEYLINK_ENCODING_SORTED, 3);
PIN_VALUE(KEYLINK_ENCODING_SPARSE_TRIE, 4);
PIN_VALUE(KEYLINK_ENCODING_RADIX_TREE, 5);
PIN_VALUE(KEYLINK_ENCODING_PACKED, 6);
PIN_VALUE(KEYLINK_ENCODING_DENSE, 7);

PIN_VALUE(KEYLINK_TUNE_RANDOM, 0);
PIN_VALUE(KEYLINK_TUNE_PRODUCTS, 1);

PIN_VALUE(KEYLINK_KNOWN_TYPES, 1);
PIN_VALUE(KEYLINK_KNOWN_LAYOUT, 2);
PIN_VALUE(KEYLINK_KNOWN_SHAPE, 3);

PIN_VALUE(KEYLINK_DEVICE_AUTO, 0);
PIN_VALUE(KEYLINK_DEVICE_CPU, 1);
PIN_VALUE(KEYLINK_DEVICE_CUDA, 2);

PIN_VALUE(KEYLINK_UINT, 1);
PIN_VALUE(KEYLINK_INT, 2);
PIN_VALUE(KEYLINK_FLOAT, 3);
PIN_VALUE(KEYLINK_COMPLEX, 4);
PIN_VALUE(KEYLINK_BOOL, 5);
PIN_VALUE(KEYLINK_BYTES, 6);
PIN_VALUE(KEYLINK_DATE, 32);
PIN_VALUE(KEYLINK_DURATION, 48);
PIN_VALUE(KEYLINK_DATE, 32);
PIN_VALUE(KEYLINK_DURATION, 48);

PIN_VALUE(KEYLINK_FOR_BLOCK, 0);
PIN_VALUE(KEYLINK_FOR_SCRATCH, 1);

PIN_VALUE(KEYLINK_LAYOUT_AUTO, 0);
PIN_VALUE(KEYLINK_LAYOUT_HASHED, 1);
PIN_VALUE(KEYLINK_LAYOUT_TRIE, 2);
PIN_VALUE(KEYLINK_LAYOUT_SORTED, 3);

PIN_VALUE(KEYLINK_INDEX, 1);
PIN_VALUE(KEYLINK_FROZEN_MAP, 2);
PIN_VALUE(KEYLINK_HASH_SET, 3);
PIN_VALUE(KEYLINK_HASH_MAP, 4);
PIN_VALUE(KEYLINK_MULTI_MAP, 5);
PIN_VALUE(KEYLINK_DISTINCT_COUNTER, 6);
PIN_VALUE(KEYLINK_MULTI_MAP_BUILDER, 7);

PIN_VALUE(KEYLINK_OP_INSERT, 0);
PIN_VALUE(KEYLINK_OP_ASSIGN, 1);
PIN_VALUE(KEYLINK_OP_ADD, 2);
PIN_VALUE(KEYLINK_OP_MIN, 3);
PIN_VALUE(KEYLINK_OP_MAX, 4);
PIN_VALUE(KEYLINK_OP_NUMBER, 5);
PIN_VALUE(KEYLINK_OP_ADD_COMPLEX, 6);

PIN_VALUE(KEYLINK_KEY_INSERTED, 0);
PIN_VALUE(KEYLINK_KEY_PRESENT, 1);
PIN_VALUE(KEYLINK_KEY_FULL, 2);
PIN_VALUE(KEYLINK_KEY_UNFIT, 3);

PIN_VALUE(KEYLINK_FORMAT_AUTO, 0);
PIN_VALUE(KEYLINK_FORMAT_LTOIR, 1);
PIN_VALUE(KEYLINK_FORMAT_PTX, 2);
PIN_VALUE(KEYLINK_FORMAT_BITCODE, 3);
PIN_VALUE(KEYLINK_FORMAT_HEADER, 4);
PIN_VALUE(KEYLINK_FORMAT_SOURCE, 5);
PIN_VALUE(KEYLINK_FORMAT_CUBIN, 6);

PIN_SIZE(keylink_device, 8);
PIN_FIELD(keylink_device, 0, type, int32_t);
PIN_FIELD(keylink_device, 4, id, int32_t);

PIN_SIZE(keylink_dtype, 8);
PIN_FIELD(keylink_dtype, 0, kind, uint8_t);
PIN_FIELD(keylink_dtype, 1, big_endian, uint8_t);
PIN_FIELD(keylink_dtype, 2, lanes, uint16_t);
PIN_FIELD(keylink_dtype, 4, bytes, uint32_t);

PIN_SIZE(keylink_array, 40);
PIN_FIELD(keylink_array, 0, data, void*);
PIN_FIELD(keylink_array, 8, count, int64_t);
PIN_FIELD(keylink_array, 16, stride, int64_t);
PIN_FIELD(keylink_array, 24, dtype, keylink_dtype);
PIN_FIELD(keylink_array, 32, device, keylink_device);

PIN_SIZE(keylink_allocator, 24);
PIN_FIELD(keylink_allocator, 0, allocate, void* (*)(void*, size_t, int32_t, keylink_device, void*));
PIN_FIELD(keylink_allocator, 8, deallocate,
          void (*)(void*, void*, size_t, int32_t, keylink_device, void*));
PIN_FIELD(keylink_allocator, 16, context, void*);

PIN_SIZE(keylink_row_functions, 24);
PIN_FIELD(keylink_row_functions, 0, hash, int32_t (*)(void*, Array, uint64_t*, void*));
PIN_FIELD(keylink_row_functions, 8, equal,
          int32_t (*)(void*, Array, const int64_t*, uint8_t*, void*));
PIN_FIELD(keylink_row_functions, 16, context, void*);

PIN_SIZE(keylink_options, 136);
PIN_FIELD(keylink_options, 0, size, size_t);
PIN_FIELD(keylink_options, 8, device, keylink_device);
PIN_FIELD(keylink_options, 16, stream, void*);
PIN_FIELD(keylink_options, 24, allocator, keylink_allocator);
PIN_FIELD(keylink_options, 48, scratch_bytes, uint64_t);
PIN_FIELD(keylink_options, 56, progress, int32_t (*)(void*, int64_t, int64_t));
PIN_FIELD(keylink_options, 64, progress_context, void*);
PIN_FIELD(keylink_options, 72, layout, int32_t);
PIN_FIELD(keylink_options, 76, keep_keys, uint8_t);
PIN_FIELD(keylink_options, 77, assume_present, uint8_t);
PIN_FIELD(keylink_options, 78, user_hashed, uint8_t);
PIN_FIELD(keylink_options, 79, reserved, uint8_t);
PIN_FIELD(keylink_options, 80, strides, uint8_t[16]);
PIN_FIELD(keylink_options, 96, row_mask, const void*);
PIN_FIELD(keylink_options, 104, row_functions, keylink_row_functions);
PIN_FIELD(keylink_options, 128, tune, int32_t);
PIN_FIELD(keylink_options, 132, format, int32_t);

PIN_SIZE(keylink_info, 120);
PIN_FIELD(keylink_info, 0, size, size_t);
PIN_FIELD(keylink_info, 8, kind, int32_t);
PIN_FIELD(keylink_info, 12, layout, int32_t);
PIN_FIELD(keylink_info, 16, count, int64_t);
PIN_FIELD(keylink_info, 24, block, const void*);
PIN_FIELD(keylink_info, 32, bytes, uint64_t);
PIN_FIELD(keylink_info, 40, saved_bytes, uint64_t);
PIN_FIELD(keylink_info, 48, device, keylink_device);
PIN_FIELD(keylink_info, 56, key_type, keylink_dtype);
PIN_FIELD(keylink_info, 64, value_type, keylink_dtype);
PIN_FIELD(keylink_info, 72, reads_per_lookup, double);
PIN_FIELD(keylink_info, 80, strides, uint8_t[16]);
PIN_FIELD(keylink_info, 96, format_version, uint32_t);
PIN_FIELD(keylink_info, 100, has_keys, uint8_t);
PIN_FIELD(keylink_info, 101, assume_present, uint8_t);
PIN_FIELD(keylink_info, 102, user_hashed, uint8_t);
PIN_FIELD(keylink_info, 103, precision, uint8_t);
PIN_FIELD(keylink_info, 104, capacity, int64_t);
PIN_FIELD(keylink_info, 112, encoding, int32_t);

PIN_SIZE(keylink_error, 48);
PIN_FIELD(keylink_error, 8, status, int32_t);
PIN_FIELD(keylink_error, 12, os_error, int32_t);
PIN_FIELD(keylink_error, 16, positions, int64_t[2]);
PIN_FIELD(keylink_error, 32, key, const char*);
PIN_FIELD(keylink_error, 40, message_from_one, const char*);

PIN_SIZE(keylink_sum, 56);
PIN_FIELD(keylink_sum, 8, charges, const int64_t*);
PIN_FIELD(keylink_sum, 16, rows, int64_t);
PIN_FIELD(keylink_sum, 24, columns, int64_t);
PIN_FIELD(keylink_sum, 32, least, int64_t);
PIN_FIELD(keylink_sum, 40, most, int64_t);
PIN_FIELD(keylink_sum, 48, modulus, int64_t);

PIN_SIZE(keylink_rule_info, 40);
PIN_FIELD(keylink_rule_info, 8, count, uint64_t[3]);
PIN_FIELD(keylink_rule_info, 32, bits, int32_t);
PIN_FIELD(keylink_rule_info, 36, width, int32_t);

PIN_SIZE(keylink_batch, 56);
PIN_FIELD(keylink_batch, 0, size, size_t);
PIN_FIELD(keylink_batch, 8, keys, Array);
PIN_FIELD(keylink_batch, 16, values, Array);
PIN_FIELD(keylink_batch, 24, mask, Array);
PIN_FIELD(keylink_batch, 32, outcomes, Array);
PIN_FIELD(keylink_batch, 40, results, Array);
PIN_FIELD(keylink_batch, 48, stream, void*);

PIN_SIZE(keylink_statistics, 48);
PIN_FIELD(keylink_statistics, 0, size, size_t);
PIN_FIELD(keylink_statistics, 8, keys, int64_t);
PIN_FIELD(keylink_statistics, 16, erased, int64_t);
PIN_FIELD(keylink_statistics, 24, slots, int64_t);
PIN_FIELD(keylink_statistics, 32, mean_probe, double);
PIN_FIELD(keylink_statistics, 40, longest_probe, int64_t);

PIN_SIZE(keylink_matches, 48);
PIN_FIELD(keylink_matches, 0, size, size_t);
PIN_FIELD(keylink_matches, 8, positions, Array);
PIN_FIELD(keylink_matches, 16, values, Array);
PIN_FIELD(keylink_matches, 24, found, Array);
PIN_FIELD(keylink_matches, 32, fallback, const void*);
PIN_FIELD(keylink_matches, 40, outer, int32_t);
PIN_FIELD(keylink_matches, 44, reserved, int32_t);

PIN_SIZE(keylink_emit_options, 40);
PIN_FIELD(keylink_emit_options, 0, size, size_t);
PIN_FIELD(keylink_emit_options, 8, nvrtc_path, const char*);
PIN_FIELD(keylink_emit_options, 16, arch, int32_t);
PIN_FIELD(keylink_emit_options, 20, reserved, int32_t);
PIN_FIELD(keylink_emit_options, 24, table, const keylink_table*);
PIN_FIELD(keylink_emit_options, 32, name, const char*);

PIN_SIZE(keylink_header, 16);
PIN_FIELD(keylink_header, 0, name, const char*);
PIN_FIELD(keylink_header, 8, text, const char*);

PIN_SIZE(keylink_compile_options, 112);
PIN_FIELD(keylink_compile_options, 0, size, size_t);
PIN_FIELD(keylink_compile_options, 8, nvrtc_path, const char*);
PIN_FIELD(keylink_compile_options, 16, nvjitlink_path, const char*);
PIN_FIELD(keylink_compile_options, 24, arch, int32_t);
PIN_FIELD(keylink_compile_options, 28, output, int32_t);
PIN_FIELD(keylink_compile_options, 32, link_format, int32_t);
PIN_FIELD(keylink_compile_options, 36, reserved, int32_t);
PIN_FIELD(keylink_compile_options, 40, name, const char*);
PIN_FIELD(keylink_compile_options, 48, modules, const char* const*);
PIN_FIELD(keylink_compile_options, 56, module_count, size_t);
PIN_FIELD(keylink_compile_options, 64, compiler_options, const char* const*);
PIN_FIELD(keylink_compile_options, 72, compiler_option_count, size_t);
PIN_FIELD(keylink_compile_options, 80, linker_options, const char* const*);
PIN_FIELD(keylink_compile_options, 88, linker_option_count, size_t);
PIN_FIELD(keylink_compile_options, 96, headers, const keylink_header*);
PIN_FIELD(keylink_compile_options, 104, header_count, size_t);

PIN_FUNCTION(keylink_last_error, const char*());
PIN_FUNCTION(keylink_get_last_error, Status(keylink_error*));
PIN_FUNCTION(keylink_set_interrupt, void(int32_t (*)(void*), void*));
PIN_FUNCTION(keylink_version, const char*());
PIN_FUNCTION(keylink_gpu_count, Status(int32_t*));
PIN_FUNCTION(keylink_locate, Status(const void*, keylink_device*));
PIN_FUNCTION(keylink_build, Status(Array, Array, Options, Table**));
PIN_FUNCTION(keylink_factorize, Status(Array, Array, Options, Table**));
PIN_FUNCTION(keylink_unique, Status(Array, int32_t, Array, Array, Array, Options, int64_t*));
PIN_FUNCTION(keylink_partition, Status(Array, int64_t, Array, Options));
PIN_FUNCTION(keylink_group_by_owner, Status(Array, Array, Array, Array, Options));
PIN_FUNCTION(keylink_destroy, void(Table*));
PIN_FUNCTION(keylink_builder_create, Status(keylink_dtype, Options, keylink_builder**));
PIN_FUNCTION(keylink_builder_add, Status(keylink_builder*, Array));
PIN_FUNCTION(keylink_builder_add_where, Status(keylink_builder*, Array, Array));
PIN_FUNCTION(keylink_builder_finish, Status(keylink_builder*, Table**));
PIN_FUNCTION(keylink_builder_destroy, void(keylink_builder*));
PIN_FUNCTION(keylink_rule_create, Status(int64_t, const int64_t*, const int64_t*, keylink_rule**));
PIN_FUNCTION(keylink_rule_destroy, void(keylink_rule*));
PIN_FUNCTION(keylink_rule_sum, Status(Rule, const keylink_sum*, keylink_rule**));
PIN_FUNCTION(keylink_rule_forbid,
             Status(Rule, int64_t, const int64_t*, const int64_t*, keylink_rule**));
PIN_FUNCTION(keylink_rule_union, Status(Rule, Rule, keylink_rule**));
PIN_FUNCTION(keylink_rule_get_info, Status(Rule, keylink_rule_info*));
PIN_FUNCTION(keylink_rule_build, Status(Rule, keylink_dtype, Options, Table**));
PIN_FUNCTION(keylink_get_info, Status(const Table*, keylink_info*));
PIN_FUNCTION(keylink_size, Status(const Table*, int64_t*, void*));
PIN_FUNCTION(keylink_get_view, Status(const Table*, keylink_view*));
PIN_FUNCTION(keylink_find, Status(const Table*, Array, Array, void*));
PIN_FUNCTION(keylink_find_offset, Status(const Table*, Array, int64_t, Array, void*));
PIN_FUNCTION(keylink_lower_bound, Status(const Table*, Array, int64_t, Array, void*));
PIN_FUNCTION(keylink_contains, Status(const Table*, Array, Array, void*));
PIN_FUNCTION(keylink_get, Status(const Table*, Array, const void*, Array, void*));
PIN_FUNCTION(keylink_key_at, Status(const Table*, Array, Array, void*));
PIN_FUNCTION(keylink_keys_from, Status(const Table*, int64_t, Array, void*));
PIN_FUNCTION(keylink_copy, Status(const Table*, Options, Table**));
PIN_FUNCTION(keylink_save, Status(const Table*, const char*, Options));
PIN_FUNCTION(keylink_save_buffer, Status(const Table*, void*, size_t, Options));
PIN_FUNCTION(keylink_load, Status(const char*, Options, Table**));
PIN_FUNCTION(keylink_load_buffer, Status(const void*, size_t, Options, Table**));
PIN_FUNCTION(keylink_borrow, Status(const void*, size_t, Options, Table**));
PIN_FUNCTION(keylink_disown, Status(Table*));
PIN_FUNCTION(keylink_set_allocator, Status(Table*, const keylink_allocator*));
PIN_FUNCTION(keylink_allocate, Status(size_t, keylink_device, void*, void**));
PIN_FUNCTION(keylink_free, void(void*, keylink_device));
PIN_FUNCTION(keylink_copy_array, Status(Array, Array, void*));
PIN_FUNCTION(keylink_synchronize, Status(keylink_device, void*));
PIN_FUNCTION(keylink_create, Status(keylink_dtype, keylink_dtype, int64_t, Options, Table**));
PIN_FUNCTION(keylink_set_growth, Status(Table*, double, int64_t));
PIN_FUNCTION(keylink_view_over,
             Status(void*, keylink_dtype, keylink_dtype, int64_t, Options, keylink_view*, size_t*));
PIN_FUNCTION(keylink_update, Status(Table*, int32_t, const keylink_batch*));
PIN_FUNCTION(keylink_encode, Status(Table*, Array, int64_t, Array, void*));
PIN_FUNCTION(keylink_get_next_number, Status(const Table*, int64_t*, void*));
PIN_FUNCTION(keylink_set_next_number, Status(Table*, int64_t, void*));
PIN_FUNCTION(keylink_erase, Status(Table*, const keylink_batch*));
PIN_FUNCTION(keylink_lookup, Status(const Table*, const keylink_batch*));
PIN_FUNCTION(keylink_compact, Status(const Table*, const keylink_batch*, Array, Array));
PIN_FUNCTION(keylink_items, Status(const Table*, Array, Array, int64_t*, void*));
PIN_FUNCTION(keylink_clear, Status(Table*, void*));
PIN_FUNCTION(keylink_was_full, Status(const Table*, int32_t*, void*));
PIN_FUNCTION(keylink_reserve, Status(Table*, int64_t, void*));
PIN_FUNCTION(keylink_rehash, Status(Table*, int64_t, void*));
PIN_FUNCTION(keylink_get_statistics, Status(const Table*, keylink_statistics*, void*));
PIN_FUNCTION(keylink_merge, Status(Table*, const Table*, int32_t, void*));
PIN_FUNCTION(keylink_freeze, Status(const Table*, Options, Table**));
PIN_FUNCTION(keylink_multimap_build, Status(const Table*, Array, Array, Options, Table**));
PIN_FUNCTION(keylink_multimap_builder_create,
             Status(keylink_dtype, keylink_dtype, int64_t, Options, Table**));
PIN_FUNCTION(keylink_multimap_builder_finish, Status(const Table*, const Table*, Options, Table**));
PIN_FUNCTION(keylink_multimap_count, Status(const Table*, Array, Array, void*));
PIN_FUNCTION(keylink_multimap_retrieve,
             Status(const Table*, Array, const keylink_matches*, int64_t*, void*));
PIN_FUNCTION(keylink_counter_create, Status(keylink_dtype, int32_t, Options, Table**));
PIN_FUNCTION(keylink_counter_add, Status(Table*, Array, void*));
PIN_FUNCTION(keylink_counter_estimate, Status(const Table*, double*, void*));
PIN_FUNCTION(keylink_constant_bits, Status(const Table*, int32_t, keylink_view*));
PIN_FUNCTION(keylink_module_name, const char*(int32_t));
PIN_FUNCTION(keylink_code_data, const char*(const keylink_code*));
PIN_FUNCTION(keylink_code_size, size_t(const keylink_code*));
PIN_FUNCTION(keylink_code_compile_log, const char*(const keylink_code*));
PIN_FUNCTION(keylink_code_link_log, const char*(const keylink_code*));
PIN_FUNCTION(keylink_code_destroy, void(keylink_code*));
PIN_FUNCTION(keylink_emit,
             Status(const char*, int32_t, const keylink_emit_options*, keylink_code**));
PIN_FUNCTION(keylink_compile, Status(const char*, const keylink_compile_options*, keylink_code**));

std::string text_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

// So a function, struct or number that a header gains must be pinned too.
TEST(CApi, EveryNameIsPinned) {
  const std::string pins = text_of("tests/abi/c_api_test.cpp");
  int names = 0;
  for (const auto& file : std::filesystem::directory_iterator("host/include/keylink")) {
    if (file.path().extension() != ".h") continue;
    const std::string text = text_of(file);
    for (const auto& [prefix, mark] :
         {std::pair{" keylink_", "("}, {" keylink_", " {"}, {" KEYLINK_", " ="}}) {
      for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
        const auto end = text.find_first_of(" (*;,", at + 1);
        if (text.find(mark, end) != end) continue;
        const std::string name = text.substr(at + 1, end - at - 1);
        EXPECT_NE(pins.find("(" + name + ","), std::string::npos) << name;
        ++names;
      }
    }
  }
  EXPECT_GT(names, 100);
}

}  // namespace
