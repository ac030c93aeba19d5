// Looking queries up in a table of any kind, and formatting the answers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <keylink/table.hpp>

#include "readers.hpp"

namespace keylink::cli {

struct AnswerFormat {
  const char* field;  ///< an answer's name in JSON
  const char* miss;   ///< the answer for an absent key
};

AnswerFormat answer_format(const Table& table);

/// The results of the bulk calls, for any table that holds keys.
class Answers {
 public:
  Answers(const Table& table, const Items& queries);

  /// The answer to query `i`, as JSON.
  std::string operator[](std::size_t i) const;

 private:
  void retrieve(const Table& table, const keylink_array& queries);
  std::string value(std::size_t i) const;

  std::int32_t kind_;
  std::vector<std::int64_t> positions_;  // for a multimap, where each query's values end
  Items values_;
  std::vector<std::uint8_t> found_;
};

}  // namespace keylink::cli
