# The C++ snippets of the manual, as one file.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cu
  COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk ${pages} > snippets.cu
  DEPENDS extract.awk ${pages}
  VERBATIM)
keylink_add_test(manual_test ${CMAKE_CURRENT_BINARY_DIR}/snippets.cu)
target_include_directories(manual_test PRIVATE .)
