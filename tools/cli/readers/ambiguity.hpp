// Text that can be read in two ways. Each function settles one question from evidence in the file,
// and otherwise throws an `InputError`, or leaves a note where one reading is far more likely.
#pragma once

#include "columns.hpp"
#include "number.hpp"
#include "readers.hpp"
#include "text_table.hpp"

namespace keylink::cli {

/// Whether the column is the row index that pandas or R adds, and so is not data.
bool is_row_index(const TextTable& table, std::size_t column, const ReadOptions& options);

/// Checks that lines such as "1,234" or "0,5" are rows, and not single numbers. `fractions` says
/// whether the numbers may have any.
void check_lines_are_rows(const TextTable& table, bool fractions, const ReadOptions& options);

/// Leaves a note if the first row could be the header "0,1,2" that pandas gives unnamed columns.
void note_numbered_header(const TextTable& table, const ReadOptions& options);

/// Leaves a note if rows that take every column may be meant otherwise: the first column may be an
/// index, or a single line may be a list.
void note_doubtful_rows(const TextTable& table, const ReadOptions& options);

/// Whether "1.000" and "1,000" are one or a thousand in these columns.
Notation find_notation(const TextTable& table, const Columns& columns, bool fractions,
                       const ReadOptions& options);

}  // namespace keylink::cli
