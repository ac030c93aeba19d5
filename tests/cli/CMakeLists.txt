keylink_add_test(cli_test
  command_test.cpp key_files_test.cpp npy_test.cpp readers_fuzz_test.cpp signals_test.cpp
  text_test.cpp)
target_link_libraries(cli_test PRIVATE keylink_readers)
add_dependencies(cli_test keylink_command)
target_compile_definitions(cli_test PRIVATE
  COMMAND_PATH="$<PATH:RELATIVE_PATH,$<TARGET_FILE:keylink_command>,$<TARGET_FILE_DIR:cli_test>>")
