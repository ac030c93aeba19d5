// Which bits of a view compiled code may take as constants, and the source text that does so.
#pragma once

#include <string>

#include "table/block.hpp"

namespace keylink::host {

/// As `keylink_constant_bits`.
keylink_view constant_bits(const keylink_table& table, std::int32_t level);

/// Code for tables of one shape, under a name that the user chose.
class Specialization {
 public:
  /// Throws unless the table is an index or a frozen map, and `name` an identifier.
  Specialization(const keylink_table& table, std::string name);

  /// Follows <keylink/device/views.hpp>, and defines the view type.
  std::string view_type() const;
  /// Follows <keylink/exports.h>, and declares the functions.
  std::string declarations() const;
  /// Throws unless the module is for the table's kind.
  void check_module(const std::string& module) const;
  /// Precedes a module's source.
  std::string module_preamble() const;

 private:
  std::string kind() const;
  std::string shape_type() const;
  /// Lists "word, mask, bits" for each word of the view that has constant bits.
  std::string each_constant(const char* before, const char* after, const char* between) const;

  const keylink_table& table_;
  std::string name_;
};

}  // namespace keylink::host
