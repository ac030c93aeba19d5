# The readers are a library so that tests can feed them directly.
add_library(keylink_readers STATIC
  dtype.cpp file.cpp input.cpp integer.cpp npy.cpp quote.cpp text.cpp)
target_include_directories(keylink_readers PUBLIC .)
target_link_libraries(keylink_readers PUBLIC keylink::keylink)

add_executable(keylink_command
  answers.cpp arguments.cpp build.cpp emit.cpp find.cpp info.cpp item.cpp main.cpp report.cpp)
target_link_libraries(keylink_command PRIVATE keylink_readers)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(keylink_command PROPERTIES
  OUTPUT_NAME keylink
  INSTALL_RPATH "$ORIGIN/${libraries}")
install(TARGETS keylink_command)
