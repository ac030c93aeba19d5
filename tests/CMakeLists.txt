find_package(GTest REQUIRED)

# A GoogleTest program. It runs from the source tree's root, and as one CTest test, since starting
# CUDA for each case would take longer than the cases.
function(keylink_add_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>) # quicker to build
  target_link_libraries(${name} PRIVATE keylink::keylink GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

add_subdirectory(core)
add_subdirectory(abi)
add_subdirectory(release)
add_subdirectory(threads)
add_subdirectory(old_driver)
add_subdirectory(huge)
add_subdirectory(manual)
add_subdirectory(jit)
add_subdirectory(cli)
add_subdirectory(packaging)
