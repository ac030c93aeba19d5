// Recognising files that the command does not read, to say what to do with them.
#pragma once

#include <string_view>

namespace keylink::cli {

/// Throws an `InputError` that names the format and the remedy if the file begins with the magic
/// number of an archive, a compressed file, a workbook or the like.
void refuse_foreign_format(std::string_view file);

}  // namespace keylink::cli
