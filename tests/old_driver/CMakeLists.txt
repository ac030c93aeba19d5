# The mock has the driver's soname but not its file name, so only this test ever loads it.
add_library(keylink_old_driver MODULE libcuda.cpp)
target_link_options(keylink_old_driver PRIVATE LINKER:-soname,libcuda.so.1)

keylink_add_test(old_driver_test old_driver_test.cpp)
add_dependencies(old_driver_test keylink_old_driver)
target_compile_definitions(old_driver_test PRIVATE
  OLD_DRIVER="$<PATH:RELATIVE_PATH,$<TARGET_FILE:keylink_old_driver>,$<TARGET_FILE_DIR:old_driver_test>>")
target_link_libraries(old_driver_test PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(old_driver_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
