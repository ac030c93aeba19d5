# Writes OUTPUT, a C++ file that holds the contents of FILES under the matching NAMES.
set(entries "")
foreach(name file IN ZIP_LISTS NAMES FILES)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${name}\", \"${escaped}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"embedded.hpp\"

const keylink::lto::Files& keylink::lto::embedded_files() {
  using namespace std::string_view_literals;
  static const Files kFiles{
${entries}  };
  return kFiles;
}
")
