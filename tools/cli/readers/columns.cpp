#include "columns.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "dtype.hpp"
#include "errors.hpp"
#include "quote.hpp"
#include "scan.hpp"

namespace keylink::cli {
namespace {

std::size_t column_named(std::string_view name, const std::vector<Fields>& headers) {
  // The exact name wins, so that "x" and "X" can both be chosen.
  for (const bool exact : {true, false}) {
    const auto matches = [&](std::string_view other) {
      return exact ? other == name : equal_ignoring_case(other, name);
    };
    for (auto names = headers.rbegin(); names != headers.rend(); ++names) {
      const auto count = std::count_if(names->begin(), names->end(), matches);
      if (count > 1) fail(count, " columns are named ", excerpt(name), "; give a number");
      if (count == 1) return std::find_if(names->begin(), names->end(), matches) - names->begin();
    }
  }
  if (headers.empty()) fail("no header names a column ", excerpt(name), "; give numbers, from 1");
  std::string known;
  for (const std::string_view other : headers.back())
    known += (known.empty() ? "" : ", ") + excerpt(other);
  fail("no column is named ", excerpt(name), "; the header has ", known);
}

}  // namespace

Columns parse_columns(std::string_view list, std::size_t width,
                      const std::vector<Fields>& headers) {
  Fields entries;
  split(list, ',', entries);
  Columns columns;
  for (const std::string_view entry : entries) {
    std::string_view rest = entry;
    const auto first = take_number<std::size_t>(rest);
    auto last = first;
    if (take(rest, "-")) last = rest.empty() ? width : take_number<std::size_t>(rest);
    if (entry.empty())
      fail<UsageError>("the list of columns ", excerpt(list), " has an empty entry");
    if (!first || !last || !rest.empty()) {
      columns.push_back(column_named(entry, headers));
      continue;
    }
    if (*first == 0) fail<UsageError>("there is no column 0: columns are counted from 1");
    if (std::max(*first, *last) > width) {
      fail("there is no column ", std::max(*first, *last), ": it has ", width);
    }
    if (*first > *last) fail<UsageError>("the range of columns ", entry, " runs backwards");
    for (std::size_t column = *first; column <= *last; ++column) columns.push_back(column - 1);
  }
  return columns;
}

Columns choose_columns(const ReadOptions& options, std::size_t first, std::size_t width,
                       const std::vector<Fields>& headers) {
  if (!options.columns.empty()) return parse_columns(options.columns, width, headers);
  Columns excluded;
  if (!options.excluded_columns.empty()) {
    excluded = parse_columns(options.excluded_columns, width, headers);
  }
  Columns columns;
  for (std::size_t column = first; column < width; ++column) {
    if (std::count(excluded.begin(), excluded.end(), column) == 0) columns.push_back(column);
  }
  if (columns.empty()) fail("no column is left for the keys; give --columns");
  return columns;
}

Items copy_columns(const Items& rows, const Columns& columns) {
  Items items{rows.type, {}, {}};
  items.type.lanes = columns.size() == 1 ? 0 : lanes_for(columns.size());
  items.copy.resize(rows.count() * item_bytes(items.type));
  const std::size_t bytes = rows.type.bytes;
  const std::string_view from = rows.bytes();
  char* to = items.copy.data();
  for (std::size_t row = 0; row < from.size(); row += item_bytes(rows.type)) {
    for (const std::size_t column : columns) {
      std::memcpy(to, &from[row + column * bytes], bytes);
      to += bytes;
    }
  }
  return items;
}

}  // namespace keylink::cli
