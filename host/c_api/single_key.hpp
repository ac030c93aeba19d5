// Calls for one key on the CPU, as a language's `map[key]` makes. Checking and staging the arrays
// of a bulk call takes several times as long as the operation itself.
//
// Each function returns false, having changed nothing, for any call that it does not serve: one
// with a mask or a stream, with other types than the table's, or with anything wrong.
#pragma once

#include <keylink/mutable.h>

#include "mutable/slot_plan.hpp"

namespace keylink::host {

/// The arguments of a bulk lookup in the C API, unchecked.
struct SingleLookup {
  const keylink_table* table;
  const keylink_array* input;
  const keylink_array* output;
  void* stream;

  // These serve immutable tables.
  bool find(i64 offset) const;
  bool contains() const;
  bool get(const void* fallback) const;
  bool key_at() const;
  bool count_values() const;
};

bool update_single_key(keylink_table& table, Op op, const keylink_batch& batch);
bool erase_single_key(keylink_table& table, const keylink_batch& batch);
bool look_up_single_key(const keylink_table& table, const keylink_batch& batch);

bool count_single_key(const keylink_table* counter, const keylink_array* key, void* stream);

}  // namespace keylink::host
