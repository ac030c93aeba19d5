#include "answers.hpp"

#include <numeric>

#include <keylink/multimap.h>
#include <keylink/span.hpp>

#include "item.hpp"

namespace keylink::cli {

AnswerFormat answer_format(const Table& table) {
  const std::int32_t kind = table.info().kind;
  if (kind == KEYLINK_INDEX) return {"position", "-1"};
  if (kind == KEYLINK_HASH_SET) return {"present", "false"};
  if (kind == KEYLINK_MULTI_MAP) return {"values", "[]"};
  return {"value", "null"};
}

Answers::Answers(const Table& table, const Items& queries)
    : kind_(table.info().kind), values_{table.info().value_type, {}, {}} {
  const keylink_array in = queries.array();
  if (kind_ == KEYLINK_INDEX || kind_ == KEYLINK_MULTI_MAP) {
    positions_.resize(queries.count());
    const keylink_array out = span(positions_).array();
    const auto call = kind_ == KEYLINK_INDEX ? keylink_find : keylink_multimap_count;
    check(call(table.handle(), &in, &out, nullptr));
    if (kind_ == KEYLINK_MULTI_MAP) retrieve(table, in);
    return;
  }
  found_.resize(queries.count(), 1);
  const keylink_array found = span(found_).array();
  if (!table.assume_present()) check(keylink_contains(table.handle(), &in, &found, nullptr));
  if (kind_ == KEYLINK_HASH_SET) return;
  values_.copy.resize(queries.count() * item_bytes(values_.type));
  const keylink_array out = values_.array();
  check(keylink_get(table.handle(), &in, nullptr, &out, nullptr));
}

/// Fetches a multimap's values. On entry `positions_` holds the number that each query has.
void Answers::retrieve(const Table& table, const keylink_array& queries) {
  std::partial_sum(positions_.begin(), positions_.end(), positions_.begin());
  std::int64_t total = positions_.empty() ? 0 : positions_.back();
  values_.copy.resize(total * item_bytes(values_.type));
  const keylink_array out = values_.array();
  keylink_matches matches{};
  matches.size = sizeof matches;
  matches.values = &out;
  check(keylink_multimap_retrieve(table.handle(), &queries, &matches, &total, nullptr));
}

std::string Answers::value(std::size_t i) const {
  const std::size_t bytes = item_bytes(values_.type);
  return item_json(values_.bytes().substr(i * bytes, bytes), values_.type);
}

std::string Answers::operator[](std::size_t i) const {
  if (kind_ == KEYLINK_INDEX) return std::to_string(positions_[i]);
  if (kind_ == KEYLINK_HASH_SET) return found_[i] != 0 ? "true" : "false";
  if (kind_ != KEYLINK_MULTI_MAP) return found_[i] != 0 ? value(i) : "null";
  std::string list;
  for (std::int64_t at = i == 0 ? 0 : positions_[i - 1]; at < positions_[i]; ++at) {
    list.append(list.empty() ? "" : ",").append(value(at));
  }
  return "[" + list + "]";
}

}  // namespace keylink::cli
