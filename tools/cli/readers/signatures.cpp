#include "signatures.hpp"

#include "errors.hpp"

namespace keylink::cli {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view magic;
  std::string_view member;  ///< a name near the start, which tells apart the formats built on zip
  const char* format;
  const char* remedy;
  std::size_t offset = 0;  ///< of the magic number
};

constexpr std::string_view kZip = "PK\x03\x04";
constexpr const char* kSaveAsCsv = "save the sheet as CSV";
constexpr const char* kExport = "save the columns as .npy or CSV";

// No file of numbers begins with any of these.
constexpr Signature kSignatures[] = {
    {kZip, ".npy", "a NumPy .npz archive",
     "unzip it and give one of its .npy files, or use np.save"},
    {kZip, ".xml", "a spreadsheet (.xlsx or .ods)", kSaveAsCsv},
    {kZip, "opendocument", "a spreadsheet (.xlsx or .ods)", kSaveAsCsv},
    {kZip, "data.pkl", "a PyTorch file", "save the tensor with np.save"},
    {kZip, "", "a zip archive", "unzip it first"},
    {"PK\x05\x06", "", "an empty zip or .npz archive", "save the array with np.save"},
    {"\x1f\x8b", "", "compressed with gzip",
     "decompress it with gunzip, or pipe it from zcat and give -"},
    {"1AY&SY", "BZh", "compressed with bzip2",
     "decompress it with bunzip2, or pipe it from bzcat and give -", 4},
    {"\xfd"
     "7zXZ",
     "", "compressed with xz", "decompress it with unxz, or pipe it from xzcat and give -"},
    {"\x28\xb5\x2f\xfd", "", "compressed with zstd",
     "decompress it with unzstd, or pipe it from zstdcat and give -"},
    {"\x04\x22\x4d\x18", "", "compressed with lz4",
     "decompress it with unlz4, or pipe it from lz4cat and give -"},
    {"7z\xbc\xaf", "", "a 7z archive", "extract it first"},
    {"ustar\0"sv, "", "a tar archive", "extract it first", 257},
    {"ustar  \0"sv, "", "a tar archive", "extract it first", 257},
    {"\xd0\xcf\x11\xe0", "", "an Excel workbook (.xls)", kSaveAsCsv},
    {"PAR1\x15", "", "a Parquet file", kExport},
    {"ARROW1\0"sv, "", "an Arrow or Feather file", kExport},
    {"\x89HDF", "", "an HDF5 file", kExport},
    {"HDF5-based Julia", "", "a JLD2 file", kExport},
    {"MATLAB ", "MAT-file", "a MATLAB file", kExport},
    {"SQLite format 3\0"sv, "", "an SQLite database", kExport},
    {"\x80\x04\x95", "", "a Python pickle", kExport},
    {"\x80\x05\x95", "", "a Python pickle", kExport},
};

constexpr std::size_t kSearchedBytes = 512;

}  // namespace

void refuse_foreign_format(std::string_view file) {
  const std::string_view start = file.substr(0, kSearchedBytes);
  for (const Signature& signature : kSignatures) {
    if (signature.offset <= start.size() &&
        start.substr(signature.offset, signature.magic.size()) == signature.magic &&
        start.find(signature.member) != std::string_view::npos) {
      fail("it is ", signature.format, "; ", signature.remedy);
    }
  }
}

}  // namespace keylink::cli
