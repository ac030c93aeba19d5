// Choosing some of a file's columns.
#pragma once

#include <string_view>
#include <vector>

#include "fields.hpp"
#include "readers.hpp"

namespace keylink::cli {

/// Columns, counted from 0.
using Columns = std::vector<std::size_t>;

/// The columns, among `width`, that a list of numbers (from 1), ranges and names asks for, such as
/// "1-3,weight". Each of `headers` has a name for every column.
Columns parse_columns(std::string_view list, std::size_t width, const std::vector<Fields>& headers);

/// The options' `columns`, or else those from `first` on that the options do not exclude.
Columns choose_columns(const ReadOptions& options, std::size_t first, std::size_t width,
                       const std::vector<Fields>& headers);

/// A copy of some lanes of each row. A single lane becomes a scalar.
Items copy_columns(const Items& rows, const Columns& columns);

}  // namespace keylink::cli
