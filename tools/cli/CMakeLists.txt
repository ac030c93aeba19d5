add_subdirectory(readers)

add_executable(keylink_command
  answers.cpp arguments.cpp build.cpp emit.cpp find.cpp info.cpp input_options.cpp item.cpp
  main.cpp report.cpp rule_options.cpp signals.cpp)
target_link_libraries(keylink_command PRIVATE keylink_readers)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(keylink_command PROPERTIES
  OUTPUT_NAME keylink
  INSTALL_RPATH "$ORIGIN/${libraries}")
install(TARGETS keylink_command)
