#include "c_api/shape.hpp"

#include <keylink/jit.h>

#include <sstream>

#include <keylink/device/counter.hpp>
#include <keylink/device/lookup.hpp>
#include <keylink/device/mutable.hpp>

#include "runtime/status.hpp"

namespace keylink::host {
namespace {

constexpr u32 kAll32 = ~u32{0};
constexpr u64 kAll64 = ~u64{0};

// A mask is written as a layout's struct, with ones in the fields that are constant.

template <class Layout>
keylink_view as_view(const Layout& mask) {
  keylink_view view{};
  std::memcpy(&view, &mask, sizeof mask);
  return view;
}

keylink_view mutable_mask(const device::Common& common) {
  return as_view(device::Mutable{common, {kAll64, kAll64}, 0, kAll32});
}

// Code checks every constant bit of the views that it is given, and reads the other fields from the
// kernel's parameters at no cost. So a shape has only the fields from which the compiler can save
// work, and not the count, the seed or the offsets of the arrays.

keylink_view trie_mask(const device::Common& common) {
  device::Trie mask{};
  mask.common = common;
  mask.common.count = kAll64 << 32;
  mask.base = mask.last_path = {kAll64, kAll64};
  mask.wide = mask.narrow = kAll64;
  mask.root = mask.root_shift = mask.root_mask = mask.last_stride = kAll32;
  mask.child_bits = mask.child_mask = kAll32;
  return as_view(mask);
}

keylink_view sorted_mask(const device::Common& common) {
  device::Sorted mask{};
  mask.common = common;
  mask.flip = {kAll64, kAll64};
  mask.suffix_bits = mask.position_bits = mask.count_bits = mask.kept = kAll32;
  return as_view(mask);
}

keylink_view radix_mask(const device::Common& common) {
  device::Radix mask{};
  mask.common = common;
  mask.flip = mask.least = {kAll64, kAll64};
  mask.root_shift = mask.gap_at = mask.gap_bits = kAll32;
  return as_view(mask);
}

keylink_view hashed_mask(const device::Common& common, bool is_packed) {
  device::Packed mask{};
  mask.table.common = common;
  mask.table.slots = mask.table.payload_bits = kAll32;
  mask.key_bits = is_packed ? kAll32 : 0;
  return as_view(mask);
}

/// The C++ type of a scalar, or "" for anything that only the user can name.
std::string scalar_type(keylink_dtype type) {
  if (type.lanes != 0) return "";
  if (type.kind == KEYLINK_BOOL && type.bytes == 1) return "bool";
  if (type.kind == KEYLINK_FLOAT)
    return type.bytes == 4 ? "float" : type.bytes == 8 ? "double" : "";
  if (!is_integer(type)) return "";
  const char* const by_log_bytes[] = {"char", "short", "int", "long long", "__int128"};
  return std::string(type.kind == KEYLINK_INT ? "signed " : "unsigned ") +
         by_log_bytes[bit_width(u64{type.bytes}) - 1];
}

bool is_identifier(const std::string& name) {
  const std::string digits = "0123456789";
  const std::string letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";
  return name.find_first_of(letters) == 0 &&
         name.find_first_not_of(letters + digits) == std::string::npos;
}

std::string symbol_macro(const std::string& prefix) {
  return "#define KEYLINK_SYMBOL(keylink_function) " + prefix + "_##keylink_function\n";
}

}  // namespace

keylink_view constant_bits(const keylink_table& table, std::int32_t level) {
  if (level < KEYLINK_KNOWN_TYPES || level > KEYLINK_KNOWN_SHAPE) {
    fail(KEYLINK_INVALID_ARGUMENT, "the level is ", level,
         "; it must be KEYLINK_KNOWN_TYPES, KEYLINK_KNOWN_LAYOUT or KEYLINK_KNOWN_SHAPE");
  }
  const std::int32_t encoding = encoding_of(table.header.common());
  device::Common common{};
  common.flags = device::kSignedKeys | device::kRowKeys;
  common.key_bytes = common.value_bytes = kAll32;
  if (level >= KEYLINK_KNOWN_LAYOUT) {
    common.layout = kAll32;
    // A lookup tests this flag before the layout, and only a trie of integers can have it.
    if (encoding != KEYLINK_ENCODING_TRIE || is_row(table.header.key_type))
      common.flags |= device::kShallowTrie;
  }
  if (is_mutable(table.header)) return mutable_mask(common);
  if (level != KEYLINK_KNOWN_SHAPE || !is_immutable(table.header)) return as_view(common);

  common.flags = kAll32;
  switch (encoding) {
    case KEYLINK_ENCODING_HASHED:
    case KEYLINK_ENCODING_PACKED:
    case KEYLINK_ENCODING_DENSE:
      return hashed_mask(common, encoding != KEYLINK_ENCODING_HASHED);
    case KEYLINK_ENCODING_TRIE:
      return trie_mask(common);
    case KEYLINK_ENCODING_SORTED:
      return sorted_mask(common);
    default:
      return radix_mask(common);
  }
}

Specialization::Specialization(const keylink_table& table, std::string name)
    : table_(table), name_(std::move(name)) {
  if (table.header.kind != KEYLINK_INDEX && table.header.kind != KEYLINK_FROZEN_MAP) {
    fail_on_kind(table, "an Index or a FrozenMap");
  }
  if (table.header.common().layout == device::kHashedByUser) fail_on_user_hash();
  if (!is_identifier(name_) || name_ == "keylink" || name_ == "keylink_shaped") {
    fail(KEYLINK_INVALID_ARGUMENT, "the name for the table's code is \"", name_,
         "\"; it must be a C identifier other than keylink, such as Basis");
  }
}

std::string Specialization::view_type() const {
  const bool map = table_.header.kind == KEYLINK_FROZEN_MAP;
  std::string parameters;
  std::string arguments;
  const auto add = [&](keylink_dtype type, const std::string& parameter) {
    const std::string scalar = scalar_type(type);
    if (scalar.empty()) parameters += (parameters.empty() ? "class " : ", class ") + parameter;
    arguments += (scalar.empty() ? parameter : scalar) + ", ";
  };
  add(table_.header.key_type, "KeylinkKey");
  if (map) add(table_.header.value_type, "KeylinkValue");
  return (parameters.empty() ? "" : "template <" + parameters + ">\n") + "using " + name_ +
         " = keylink::" + (map ? "SpecializedMapView<" : "SpecializedIndexView<") + arguments +
         shape_type() + ">;\n";
}

std::string Specialization::declarations() const {
  const auto declare = [&](const std::string& prefix) {
    return "#undef KEYLINK_SYMBOL\n" + symbol_macro(prefix) +
           "KEYLINK_QUERY_TYPES(KEYLINK_DECLARE, " + kind() + ")\n";
  };
  // Only clang links bitcode, and NVRTC would warn of the unused function.
  return declare(name_) + "#ifdef __clang__\n" + declare("keylink_shaped") +
         "KEYLINK_INLINE keylink_view " + name_ + "_shape(keylink_view view) {\n" +
         each_constant("  KEYLINK_KNOWN_BITS(view, ", ")\n", "") + "  return view;\n}\n#endif\n";
}

void Specialization::check_module(const std::string& module) const {
  if (module.rfind(kind() + "_", 0) != 0) {
    fail(KEYLINK_TYPE_ERROR, "the module is ", module, ", but the table's kind is ",
         kind_name(std::int32_t(table_.header.kind)), ", whose modules begin with ", kind());
  }
}

std::string Specialization::module_preamble() const {
  return symbol_macro(name_) + "#define KEYLINK_SHAPE " + shape_type() + "\n";
}

std::string Specialization::kind() const {
  return table_.header.kind == KEYLINK_INDEX ? "index" : "map";
}

std::string Specialization::shape_type() const {
  return "keylink::device::Shape<" + each_constant("keylink::device::KnownBits<", ">", ", ") + ">";
}

std::string Specialization::each_constant(const char* before, const char* after,
                                          const char* between) const {
  const keylink_view mask = constant_bits(table_, KEYLINK_KNOWN_SHAPE);
  std::ostringstream text;
  const char* separator = "";
  text << std::showbase;
  for (u32 word = 0; word < std::size(mask.words); ++word) {
    if (mask.words[word] == 0) continue;
    text << std::exchange(separator, between) << before << std::dec << word << std::hex << ", "
         << mask.words[word] << "ULL, " << (table_.header.view.words[word] & mask.words[word])
         << "ULL" << after;
  }
  return text.str();
}

}  // namespace keylink::host
