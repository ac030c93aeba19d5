# Programs built on release 0.1.0, which run with today's library. They see the release's headers and
# emitted modules, and none of today's.
set(frozen ${CMAKE_CURRENT_BINARY_DIR}/frozen)
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/../data/release-0.1.0/code.tar.xz
  DESTINATION ${frozen})
add_library(keylink_release INTERFACE)
target_include_directories(keylink_release SYSTEM INTERFACE ${frozen}/include ${frozen}/emitted)
target_link_libraries(keylink_release INTERFACE $<LINK_ONLY:keylink::keylink>)

add_executable(release_c_program c_program.c)
target_link_libraries(release_c_program PRIVATE keylink_release)
add_test(NAME release_c_program COMMAND release_c_program)

add_executable(release_test
  library_test.cpp tables_test.cpp headers_on_cpu.cpp headers_on_gpu.cu source_on_cpu.cpp)
# These instantiate every type, and would take far longer to optimise than to run.
target_compile_options(release_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_link_libraries(release_test PRIVATE
  keylink_release GTest::gtest_main CUDA::cudart_static ${CMAKE_DL_LIBS})
add_dependencies(release_test keylink_command)
set(program_dir $<TARGET_FILE_DIR:release_test>)
target_compile_definitions(release_test PRIVATE
  COMMAND_PATH="$<PATH:RELATIVE_PATH,$<TARGET_FILE:keylink_command>,${program_dir}>"
  EMITTED_PATH="$<PATH:RELATIVE_PATH,${frozen}/emitted,${program_dir}>")
add_test(NAME release_test COMMAND release_test --gtest_brief=1
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

find_program(KEYLINK_LLC_14 llc-14)
if(KEYLINK_LLC_14)
  file(GLOB bitcode ${frozen}/emitted/*.bc)
  add_custom_command(OUTPUT bitcode.o
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bitcode_for_cpu.sh bitcode.o ${bitcode}
    DEPENDS bitcode_for_cpu.sh
    VERBATIM)
  target_sources(release_test PRIVATE bitcode_on_cpu.cpp bitcode.o)
  target_compile_definitions(release_test PRIVATE HAVE_BITCODE)
endif()

# CUDA 13.0 emitted the modules. No older linker reads them, and LTO-IR needs the same major version.
if(CUDAToolkit_VERSION_MAJOR GREATER_EQUAL 13)
  # CMake's target for NVRTC also links the driver, without which the program would not start.
  find_library(KEYLINK_NVRTC nvrtc HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
  find_library(KEYLINK_NVJITLINK nvJitLink HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
  target_sources(release_test PRIVATE modules_on_gpu.cpp)
  target_link_libraries(release_test PRIVATE ${KEYLINK_NVRTC} ${KEYLINK_NVJITLINK})
  target_compile_definitions(release_test PRIVATE
    HAVE_PTX $<$<EQUAL:${CUDAToolkit_VERSION_MAJOR},13>:HAVE_LTOIR>)
endif()
