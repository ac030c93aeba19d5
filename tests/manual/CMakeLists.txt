# The C++ snippets of these pages, as one file.
set(pages README.md docs/counter.md docs/cpp.md docs/cucollections.md docs/julia.md
  docs/linking.md docs/multimap.md docs/mutable.md docs/products.md)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT snippets.cu
  COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk ${pages} > snippets.cu
  DEPENDS extract.awk ${pages}
  VERBATIM)
keylink_add_test(manual_test ${CMAKE_CURRENT_BINARY_DIR}/snippets.cu)
target_include_directories(manual_test PRIVATE .)
