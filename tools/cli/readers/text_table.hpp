// The shape of a text file: where its data begin, what separates its columns, and their names.
//
//   Edges of the mesh        a title
//   # made by mesh.py        a comment
//   source,target,weight     the header
//   1,2,0.5                  the first row, which decides the separator and the width
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fields.hpp"
#include "readers.hpp"

namespace keylink::cli {

struct Row : Line {
  Fields fields{};
};

class TextTable {
 public:
  /// Looks only at the first lines. `file` and `options` must outlive the table.
  TextTable(std::string_view file, const ReadOptions& options);
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;

  /// The place before the first row.
  Row start() const { return {start_}; }
  /// Moves to the next row, which has `width()` fields or more. Throws if its line is ragged.
  bool next(Row& row) const;

  /// The columns, without the empty ones that trailing separators make; 0 if nothing shows them.
  std::size_t width() const { return width_; }
  /// The columns before the first that has a number or a name, as in a sheet that begins at B1.
  std::size_t margin() const { return margin_; }
  /// 0 if the first row has a single field and nothing names a separator.
  char separator() const { return separator_; }
  /// Whether an option or a "sep=" line gave the separator.
  bool separator_is_stated() const { return separator_is_stated_; }

  /// The line just above the data, cut into fields; empty if there is none.
  const Fields& header() const { return header_; }
  /// Whether `header()` names the columns, rather than being a title.
  bool has_names() const { return has_names_; }
  /// Every line above the data, comments too, that has a name for each column.
  const std::vector<Fields>& name_lines() const { return name_lines_; }

  /// Says which lines above the data were skipped; empty if only comments were.
  std::string skipped() const;

 private:
  std::string_view decode(std::string_view file);
  void take_directives();
  Fields fields_of(std::string_view line, char separator) const;
  bool begins_with_number(std::string_view line) const;
  std::size_t find_first_row(const std::vector<Line>& lines);
  void take_shape_from(const Line& header);
  void read_header(const Line& header, const Fields& first_row);
  void collect_names(Line line);
  void split_row(Row& row) const;

  const ReadOptions& options_;
  std::string decoded_;  // the UTF-8 of a file in UTF-16
  Line start_;
  char separator_;
  bool separator_is_stated_ = false;
  std::size_t width_ = 0;
  std::size_t margin_ = 0;
  Row first_row_;
  std::vector<Line> skipped_;
  Fields header_;
  bool has_names_ = false;
  std::vector<Fields> name_lines_;
};

}  // namespace keylink::cli
